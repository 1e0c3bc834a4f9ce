import type { TaskView } from '../../task-view.ts';
import { dotted, spendingText } from '../format.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { Badge, Bullets, Collapsible, Heading, Section } from '../parts/basics.tsx';
import { useDiffToReview } from '../parts/diff.tsx';
import { TaskStatus } from '../parts/task-status.tsx';
import { type RecordedAction, Timeline } from '../parts/timeline.tsx';

export function TaskPage(task: TaskView) {
  const { title, state, counts, maxAttempts, history, offers, planTaskId, judgedRunId, goal } = task;
  const { diff, awaitsDiff } = useDiffToReview(judgedRunId && `/runs/${judgedRunId}/task-diff`);
  const isAtWork = task.isBeingSolved || history.some(({ finishedAt }) => finishedAt === null);
  const about = dotted(
    task.project,
    `${task.phaseId}/${task.taskId}`,
    counts.implementation > 0 && `${counts.implementation} of ${maxAttempts} attempts`,
    counts.takeover > 0 && `${counts.takeover} of ${task.takeoverBudget} in the takeover`,
    spendingText(task.spending),
  );
  const badges = (
    <>
      <Badge word={state} /> {isAtWork && <Badge word="running" />}
    </>
  );

  return (
    <>
      <Heading title={title} badge={badges} about={about}>
        <ActionButtons offers={offers} title={title} awaitsDiff={awaitsDiff} />
      </Heading>
      {task.isOwnedByFlow && (
        <p class="notice">
          This task is decided on in{' '}
          <a href={planTaskId === null ? '#/plans' : `#/plan-tasks/${planTaskId}`}>its plan</a>.
        </p>
      )}
      {task.isInRace && (
        <p class="notice">
          This is one worker's entry in a race. <a href={`#/races/${task.taskRef}`}>Compare the workers</a>.
        </p>
      )}
      {goal && (
        <Collapsible summary="Goal and checks">
          <div class="card">
            <p class="prose">{goal.text}</p>
            <Bullets items={goal.checks.map((command) => `Check: ${command}`)} />
          </div>
        </Collapsible>
      )}
      <TaskStatus task={task} />
      <Section title="Attempts">
        <Timeline attempts={history} actions={actionsOf(task)} />
      </Section>
      {diff && <Section title="All that the task has changed">{diff}</Section>}
    </>
  );
}

/** A note is also on record with the action that gave it, and is shown once. */
function actionsOf({ decisions, remarks, notes }: TaskView): RecordedAction[] {
  const actions = [...decisions.map((decision) => ({ ...decision, action: decision.kind })), ...remarks];
  const isFollowUp = ({ note }: RecordedAction) =>
    notes.some(({ kind, text }) => kind === 'follow-up' && text === note);
  const others = actions.filter((entry) => entry.action !== 'reopened' || !isFollowUp(entry));

  return [
    ...others,
    ...notes
      .filter(({ text }) => !others.some(({ note }) => note === text))
      .map(({ kind, text, by, at }) => ({ action: kind, note: text, by, at })),
  ];
}
