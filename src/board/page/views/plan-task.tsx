import { escapeHidden } from '../../../system/escapes.ts';
import type { PlanTaskView } from '../../views.ts';
import { counted, dotted, spendingText } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Bullets, Fold, Heading, Loaded, Section } from '../parts/basics.tsx';
import { Offers } from '../parts/decide.tsx';
import { DiffOf } from '../parts/diff.tsx';
import { Findings } from '../parts/evidence.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { useData } from '../use-data.ts';

export function PlanTaskPage({ id }: { id: string }) {
  return <Loaded from={useData<PlanTaskView>(`/plan-tasks/${id}`)}>{(task) => <PlanTask {...task} />}</Loaded>;
}

function PlanTask(task: PlanTaskView) {
  const { id, title, status, version, reason, review, history, conflictFiles } = task;
  const deeds = task.notes.map(({ createdAt, action, by, via, text }) => ({
    at: createdAt,
    action,
    by: `${by} (${via})`,
    note: text,
  }));
  const endedRuns = history.filter(({ finishedAt }) => finishedAt !== null).length;
  const about = (
    <>
      {task.projectName} · <a href="#/plans">{task.planTitle}</a> ·{' '}
      {dotted(task.taskId, task.revisions > 0 && counted(task.revisions, 'revision'), spendingText(task.spending))}
    </>
  );

  return (
    <>
      <Heading title={title} badge={<Badge word={status} />} about={about}>
        <Offers offers={task.offers} title={title} />
      </Heading>
      {reason && <p class="notice prose">{reason}</p>}
      {task.warnings.map(({ message }) => (
        <p key={message} class="notice warn">
          {message}
        </p>
      ))}
      {conflictFiles.length > 0 && (
        <div class="notice warn">
          <strong>In conflict</strong>
          <Bullets items={conflictFiles.map(escapeHidden)} />
        </div>
      )}
      {task.blockedBy.map((other) => (
        <p key={other.id}>
          It waits for <a href={`#/plan-tasks/${other.id}`}>{other.title}</a> <Badge word={other.status} />
        </p>
      ))}
      <Fold summary="Goal, scope and checks">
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
      </Fold>
      {review && (
        <Section title={`Review by ${review.worker}`}>
          <Findings {...review} report={review.report || review.summary} />
        </Section>
      )}
      <Section title="Changes">
        {/* A new version drops the old diff at once, so the buttons never stand above another change than their own. */}
        <DiffOf key={`${version} ${endedRuns}`} path={`/plan-tasks/${id}/diff`} />
      </Section>
      <Section title="Attempts">
        <Timeline attempts={history} deeds={deeds} />
      </Section>
    </>
  );
}
