import { fullTaskName } from '../../attempts/history.ts';
import { isLive, runsOfTask } from '../../ledger/runs.ts';
import type { TaskRecord } from '../../ledger/tasks.ts';
import { cancelRun } from '../../runs/cancel.ts';
import { findRunOrTask, type RunOrTask, runOfTask } from '../../runs/find.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { type RunSummary, summarizeRun } from '../../runs/status.ts';
import { waitUntil } from '../../system/clock.ts';
import { AgentctlError, EXIT } from '../../system/errors.ts';
import { isBeingSolved, lockForCancelling } from './task-locks.ts';

export interface Cancelled {
  /** For a task, its latest run, or one that has not stopped. */
  run: RunSummary;
  hasStoppedSolve: boolean;
}

/** How long a solve may take to end once it has no live run. */
const STOPPING_MS = 60_000;

/** Stops a run, or a task: all its live runs, and the solve that would start another. */
export async function cancelNamed(name: string): Promise<Cancelled> {
  return cancelRunOrTask(await findRunOrTask(name));
}

export async function cancelRunOrTask({ run, task }: RunOrTask): Promise<Cancelled> {
  refuseIfNested('cancel a run');
  if (task === undefined) return { run: await cancelRun(run.id), hasStoppedSolve: false };

  const hasStoppedSolve = isBeingSolved(task);
  const request = hasStoppedSolve ? lockForCancelling(task) : undefined;
  try {
    return { run: await cancelUntilIdle(task), hasStoppedSolve };
  } finally {
    request?.release();
  }
}

/** A solve may be starting a run as the request comes, so the task is looked at again until nothing is left. */
async function cancelUntilIdle(task: TaskRecord): Promise<RunSummary> {
  const liveRuns = () => runsOfTask(task.ref).filter(isLive);

  do {
    const runs = await Promise.all(liveRuns().map(({ id }) => cancelRun(id)));
    const unanswered = runs.find(isLive);
    if (unanswered !== undefined) return unanswered;

    if (!(await waitUntil(() => !isBeingSolved(task) || liveRuns().length > 0, STOPPING_MS, 50)))
      throw notStopped(task);
  } while (liveRuns().length > 0);
  return summarizeRun(await runOfTask(task));
}

function notStopped(task: TaskRecord): AgentctlError {
  const message = `${fullTaskName(task)} has no live run, but the command that drives it has not ended.`;
  const hint = 'It may be in a git hook or a push. Repeat this command, or end that one.';
  return new AgentctlError(EXIT.stillRunning, 'RUN_NOT_FINISHED', message, hint);
}
