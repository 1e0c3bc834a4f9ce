import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { PlanTaskView } from '../../views.ts';
import { dotted, spendingText } from '../format.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { Badge, Bullets, Collapsible, Heading, Notice, Notices, Section } from '../parts/basics.tsx';
import { ConflictSides, HeldResolution } from '../parts/conflict.tsx';
import { useDiffToReview } from '../parts/diff.tsx';
import { Findings } from '../parts/evidence.tsx';
import { Question } from '../parts/obstacle.tsx';
import { ProofOf } from '../parts/proof.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { withButtonNames } from '../wording.ts';

export function PlanTaskPage(task: PlanTaskView) {
  const { id, title, status, version, reason, review, history, conflictFiles } = task;
  const actions = task.notes.map(({ createdAt, action, by, via, text }) => ({
    at: createdAt,
    action,
    by: `${by} (${via})`,
    note: text,
  }));
  const endedRuns = history.filter(({ finishedAt }) => finishedAt !== null).length;
  const { diff, awaitsDiff } = useDiffToReview(`/plan-tasks/${id}/diff`, `${version} ${endedRuns}`);
  const facts = [
    `Scope: ${task.scope.join(', ') || 'the whole workspace'}`,
    ...task.checks.map((command) => `Check: ${command}`),
    `Branch: ${task.branch}, into ${task.targetBranch}`,
    ...(task.worktree === null ? [] : [`Worktree: ${task.worktree}`]),
  ];
  const about = (
    <>
      {task.projectName} · <a href="#/plans">{task.planTitle}</a> ·{' '}
      {dotted(task.taskId, task.revisions > 0 && plural(task.revisions, 'revision'), spendingText(task.spending))}
    </>
  );

  return (
    <>
      <Heading title={title} badge={<Badge word={status} />} about={about}>
        <ActionButtons offers={task.offers} title={title} awaitsDiff={awaitsDiff} />
      </Heading>
      {task.question === null ? (
        <Notice kind="prose" text={reason && withButtonNames(reason, task.offers)} />
      ) : (
        <Question text={task.question} />
      )}
      {task.warnings.map(({ message }) => (
        <Notice key={message} kind="warn" text={message} />
      ))}
      <Notices title="In conflict" tone="warn" items={conflictFiles.map(escapeHidden)} />
      {task.changedOutsideConflict && <HeldResolution diff={diff} />}
      {status === 'merge_conflict' && <ConflictSides {...task} />}
      {task.blockedBy.map((other) => (
        <p key={other.id}>
          It waits for <a href={`#/plan-tasks/${other.id}`}>{other.title}</a> <Badge word={other.status} />
        </p>
      ))}
      <Collapsible summary="Goal, scope and checks">
        <div class="card">
          <p class="prose">{task.body.trim()}</p>
          <Bullets items={facts} />
        </div>
      </Collapsible>
      {task.judged && <ProofOf result={task.judged} mayRelease={false} />}
      {review && (
        <Section title={`Review by ${review.worker}`}>
          <Findings {...review} report={review.report || review.summary} />
        </Section>
      )}
      {!task.changedOutsideConflict && <Section title="Changes">{diff} </Section>}
      <Section title="Attempts">
        <Timeline attempts={history} actions={actions} />
      </Section>
    </>
  );
}
