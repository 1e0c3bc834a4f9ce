import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed, isWorkspaceRun, type TaskState, taskStatusOf } from '../attempts/task-state.ts';
import { transaction } from '../ledger/database.ts';
import { recordDecision } from '../ledger/events.ts';
import { goalRecordOf, rivalsOf, taskRefsOfGoal } from '../ledger/goals.ts';
import { isLive } from '../ledger/runs.ts';
import { getTask } from '../ledger/tasks.ts';
import { cancelRun } from '../runs/cancel.ts';
import { runWithTheWork } from '../runs/run-of-task.ts';
import type { Warning } from '../system/errors.ts';
import { type Attempt, describeAttempt } from './describe.ts';
import { changeOfTask, type FileStat } from './diff-stat.ts';
import { type Spending, spendingOf } from './usage.ts';
import { endWorktree } from './worktree.ts';

/** One worker of a race, as it stands. */
export interface Racer {
  ref: number;
  /** The name of its task. */
  task: string;
  worker: string | null;
  state: TaskState;
  /** The run that left its work as it is, or that is at work. Null before the first. */
  run: Attempt | null;
  /** Null while it is at work, and once its snapshots are gone. */
  files: FileStat[] | null;
  spending: Spending;
}

/** Every worker of the race that this task is in. Empty if it is in none. */
export async function compareRace(taskRef: number): Promise<Racer[]> {
  const goal = goalRecordOf(taskRef);
  return goal?.isRace ? Promise.all(taskRefsOfGoal(getTask(taskRef).projectKey, goal.name).map(describeRacer)) : [];
}

async function describeRacer(ref: number): Promise<Racer> {
  const history = loadHistory(ref);
  const run = runWithTheWork(history) ?? history.runs.findLast(isWorkspaceRun);

  return {
    ref,
    task: getTask(ref).taskId,
    worker: history.runs[0]?.worker ?? null,
    state: taskStatusOf(history).state,
    run: run === undefined ? null : describeAttempt(run),
    files: await changeOfTask(ref),
    spending: spendingOf(history.runs),
  };
}

/** Cancels and closes the other tasks of this one's race, if it is in one. Says what was kept of their worktrees. */
export async function closeRivals(winnerRef: number): Promise<Warning[]> {
  const winner = getTask(winnerRef);
  const warnings = rivalsOf(winner).map(async (ref) => {
    await cancelAndClose(ref, `${winner.taskId} has won the race.`);
    const kept = await endWorktree(ref);
    return kept.map(({ code, message }) => ({ code, message: `${getTask(ref).taskId} is closed. ${message}` }));
  });
  return (await Promise.all(warnings)).flat();
}

/** The task's flow may start its next run at any moment, until the task is closed. */
async function cancelAndClose(ref: number, note: string): Promise<void> {
  const live = transaction(() => {
    const history = loadHistory(ref);
    const runs = history.runs.filter(isLive);
    if (runs.length === 0 && !isAcceptedOrClosed(taskStatusOf(history).state))
      recordDecision(getTask(ref), { kind: 'closed', by: 'the race', note, runId: null });
    return runs;
  });

  const cancelled = await Promise.all(live.map(({ id }) => cancelRun(id)));
  // A run that cannot be stopped leaves its task open.
  if (live.length > 0 && cancelled.every(({ finishedAt }) => finishedAt !== null)) await cancelAndClose(ref, note);
}
