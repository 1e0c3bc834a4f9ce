import { oneLine } from '../../system/text.ts';
import type { TaskDetail, TaskSummary } from '../../tasks/describe.ts';
import { describeStatus } from './runs.ts';
import { labelled, style, table, wrapped } from './style.ts';

export function taskListView(tasks: TaskSummary[]): string {
  return table([
    ['TASK', 'STATE', 'ATTEMPTS', 'LAST RUN'],
    ...tasks.map((task) => [
      oneLine(`${task.phaseId}/${task.taskId} (${task.title})`, 80),
      task.state,
      describeCounts(task),
      task.lastRun === null ? '' : `${task.lastRun.runId} ${describeStatus(task.lastRun)}`,
    ]),
  ]);
}

export function taskView(task: TaskDetail): string {
  const runs = task.history.flatMap((run) => [
    `${run.runId}  ${run.purpose === 'work' ? run.taskType : run.purpose}${run.inTakeover ? ' (takeover)' : ''}  ${describeStatus(run)}`,
    ...(run.reason === null ? [] : [style.dim(`  ${oneLine(run.reason, 140)}`)]),
  ]);

  const details = labelled([
    ['Task', oneLine(`${task.phaseId}/${task.taskId}, cycle ${task.cycle}`)],
    ['Attempts', describeCounts(task)],
    ['Blockers', task.blockers.flatMap((blocker) => wrapped(blocker))],
    ['Runs', runs],
    [
      'Decisions',
      task.decisions.flatMap(({ kind, by, at, note }) =>
        wrapped(`${at.slice(0, 10)} ${kind} by ${by}${note === null ? '' : `: ${note}`}`),
      ),
    ],
  ]);
  return `${style.bold(task.state.toUpperCase())}  ${oneLine(task.title)}\n${details}`;
}

function describeCounts({ counts, maxAttempts, takeoverBudget }: TaskSummary): string {
  const capOf = (budget: string) => (budget === 'takeover' || budget === 'lead' ? takeoverBudget : maxAttempts);
  const used = Object.entries(counts).filter(([, count]) => count > 0);
  return used.map(([budget, count]) => `${budget} ${count} of ${capOf(budget)}`).join(', ') || 'none used';
}
