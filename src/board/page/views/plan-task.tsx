import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { PlanTaskView } from '../../views.ts';
import { dotted, spendingText } from '../format.ts';
import { useData } from '../live.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { Badge } from '../parts/badge.tsx';
import { Bullets, Collapsible, Heading, Loaded, Notices, Section } from '../parts/basics.tsx';
import { DiffOf } from '../parts/diff.tsx';
import { Findings } from '../parts/evidence.tsx';
import { Timeline } from '../parts/timeline.tsx';

export function PlanTaskPage({ id }: { id: string }) {
  return <Loaded from={useData<PlanTaskView>(`/plan-tasks/${id}`)}>{(task) => <PlanTask {...task} />}</Loaded>;
}

function PlanTask(task: PlanTaskView) {
  const { id, title, status, version, reason, review, history, conflictFiles } = task;
  const actions = task.notes.map(({ createdAt, action, by, via, text }) => ({
    at: createdAt,
    action,
    by: `${by} (${via})`,
    note: text,
  }));
  const endedRuns = history.filter(({ finishedAt }) => finishedAt !== null).length;
  const about = (
    <>
      {task.projectName} · <a href="#/plans">{task.planTitle}</a> ·{' '}
      {dotted(task.taskId, task.revisions > 0 && plural(task.revisions, 'revision'), spendingText(task.spending))}
    </>
  );

  return (
    <>
      <Heading title={title} badge={<Badge word={status} />} about={about}>
        <ActionButtons offers={task.offers} title={title} />
      </Heading>
      {reason && <p class="notice prose">{reason}</p>}
      {task.warnings.map(({ message }) => (
        <p key={message} class="notice warn">
          {message}
        </p>
      ))}
      <Notices title="In conflict" tone="warn" items={conflictFiles.map(escapeHidden)} />
      {task.blockedBy.map((other) => (
        <p key={other.id}>
          It waits for <a href={`#/plan-tasks/${other.id}`}>{other.title}</a> <Badge word={other.status} />
        </p>
      ))}
      <Collapsible summary="Goal, scope and checks">
        <div class="card">
          <p class="prose">{task.body.trim()}</p>
          <Bullets
            items={[
              `Scope: ${task.scope.join(', ') || 'the whole workspace'}`,
              ...task.checks.map((command) => `Check: ${command}`),
              `Branch: ${task.branch}, into ${task.targetBranch}`,
              ...(task.worktree === null ? [] : [`Worktree: ${task.worktree}`]),
            ]}
          />
        </div>
      </Collapsible>
      {review && (
        <Section title={`Review by ${review.worker}`}>
          <Findings {...review} report={review.report || review.summary} />
        </Section>
      )}
      <Section title="Changes">
        {/* The key removes the old diff as soon as the task changes, so that Approve is never shown above an outdated diff. */}
        <DiffOf key={`${version} ${endedRuns}`} path={`/plan-tasks/${id}/diff`} />
      </Section>
      <Section title="Attempts">
        <Timeline attempts={history} actions={actions} />
      </Section>
    </>
  );
}
