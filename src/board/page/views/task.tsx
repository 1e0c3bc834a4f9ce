import type { TaskView } from '../../views.ts';
import { dotted, spendingText } from '../format.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { Badge, Heading, NextCommand, Notices, Section } from '../parts/basics.tsx';
import { DiffOf } from '../parts/diff.tsx';
import { ProofOf } from '../parts/proof.tsx';
import { Timeline } from '../parts/timeline.tsx';

export function TaskPage(task: TaskView) {
  const { title, state, counts, maxAttempts, history, offers, planTaskId } = task;
  const actions = [...task.decisions.map((decision) => ({ ...decision, action: decision.kind })), ...task.remarks];
  const latest = history.findLast(
    ({ finishedAt, startedAt, taskType }) =>
      finishedAt && startedAt && taskType !== 'review' && taskType !== 'research',
  );
  const about = dotted(
    task.project,
    `${task.phaseId}/${task.taskId}`,
    counts.implementation > 0 && `${counts.implementation} of ${maxAttempts} attempts`,
    counts.takeover > 0 && `${counts.takeover} of ${task.takeoverBudget} in the takeover`,
    spendingText(task.spending),
  );

  return (
    <>
      <Heading title={title} badge={<Badge word={state} />} about={about}>
        <ActionButtons offers={offers} title={title} />
      </Heading>
      {task.isOwnedByFlow && (
        <p class="notice">
          This task is decided on in{' '}
          <a href={planTaskId === null ? '#/plans' : `#/plan-tasks/${planTaskId}`}>its plan</a>.
        </p>
      )}
      <Notices title="What blocks it" tone="bad" items={task.blockers} />
      {offers.length === 0 && <NextCommand command={task.next} />}
      {task.judged && <ProofOf result={task.judged} mayRelease={offers.some(({ action }) => action === 'accept')} />}
      <Section title="Attempts">
        <Timeline attempts={history} actions={actions} />
      </Section>
      {latest && (
        <Section title="All that the task has changed">
          <DiffOf key={latest.runId} path={`/runs/${latest.runId}/task-diff`} />
        </Section>
      )}
    </>
  );
}
