import type { TaskView } from '../../views.ts';
import { dotted, spendingText } from '../format.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { Badge, ErrorNotice, Heading, NextCommand, Notices, Section } from '../parts/basics.tsx';
import { useDiffToReview } from '../parts/diff.tsx';
import { ObstacleNotice, Question } from '../parts/obstacle.tsx';
import { ProofOf, WarningsOf } from '../parts/proof.tsx';
import { Timeline } from '../parts/timeline.tsx';

export function TaskPage(task: TaskView) {
  const {
    title,
    state,
    counts,
    maxAttempts,
    history,
    offers,
    planTaskId,
    obstacle,
    problem,
    judged,
    judgedRunId,
    concerns,
  } = task;
  const actions = [...task.decisions.map((decision) => ({ ...decision, action: decision.kind })), ...task.remarks];
  const { diff, awaitsDiff } = useDiffToReview(judgedRunId && `/runs/${judgedRunId}/task-diff`);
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
        <ActionButtons offers={offers} title={title} awaitsDiff={awaitsDiff} />
      </Heading>
      {task.isOwnedByFlow && (
        <p class="notice">
          This task is decided on in{' '}
          <a href={planTaskId === null ? '#/plans' : `#/plan-tasks/${planTaskId}`}>its plan</a>.
        </p>
      )}
      <Notices title="What blocks it" tone="bad" items={task.blockers} />
      <ObstacleNotice obstacle={obstacle} />
      {problem && obstacle?.kind !== 'unverified' && <ErrorNotice problem={problem} />}
      {offers.length === 0 && <NextCommand command={task.next} />}
      <Question text={task.question} />
      {judged && <WarningsOf result={judged} more={concerns} />}
      {judged && <ProofOf result={judged} mayRelease={concerns.length > 0} />}
      <Section title="Attempts">
        <Timeline attempts={history} actions={actions} />
      </Section>
      {diff && <Section title="All that the task has changed">{diff}</Section>}
    </>
  );
}
