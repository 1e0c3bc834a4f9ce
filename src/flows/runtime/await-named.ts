import { fullTaskName } from '../../attempts/history.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { isLive, runsOfTask } from '../../ledger/runs.ts';
import type { TaskRecord } from '../../ledger/tasks.ts';
import { type Awaited, type AwaitOptions, awaitRun, waitForEnd } from '../../runs/await.ts';
import { findRunOrTask, type RunOrTask, runOfTask } from '../../runs/find.ts';
import { summarizeRun } from '../../runs/status.ts';
import { monotonicMs, sleep } from '../../system/clock.ts';
import { AgentctlError, EXIT } from '../../system/errors.ts';
import type { FlowEnding } from './ending-notification.ts';
import { storedEndingOf } from './stored-ending.ts';
import { isBeingSolved } from './task-locks.ts';

/** `shortfall` says why a solve did not succeed although the task's latest run did. */
export type AwaitedTask = Awaited & { shortfall?: FlowEnding };

const POLL_MS = 100;

/** Waits for a run, or for a task: until it has no live run, and no solve that would start another. */
export async function awaitNamed(name: string, options: AwaitOptions = {}): Promise<AwaitedTask> {
  return awaitRunOrTask(await findRunOrTask(name), options);
}

export function awaitRunOrTask({ run, task }: RunOrTask, options: AwaitOptions): Promise<AwaitedTask> {
  return task === undefined ? awaitRun(run.id, options) : awaitTask(task, options);
}

/** Gives what is left of a time limit that begins now. */
export function countdown(seconds: number | undefined): () => number | undefined {
  const start = monotonicMs();
  return () => (seconds === undefined ? undefined : Math.max(0, seconds - (monotonicMs() - start) / 1000));
}

async function awaitTask(task: TaskRecord, options: AwaitOptions): Promise<AwaitedTask> {
  const secondsLeft = countdown(options.waitSeconds);
  let hasFollowed = false;

  for (;;) {
    // The lock is probed first, so that a run which a solve starts just before it is killed is not missed.
    const isSolving = isBeingSolved(task);
    const live = runsOfTask(task.ref).find(isLive);

    if (live !== undefined) {
      const waitSeconds = secondsLeft() ?? (isSolving ? Number.POSITIVE_INFINITY : undefined);
      const run = await waitForEnd(live, { ...options, waitSeconds });
      if (isLive(run)) return { finished: false, run: summarizeRun(run) };
      hasFollowed = true;
    } else if (!isSolving) {
      // A run that was followed has shown its activity already.
      return verdictOfTask(task, {
        ...options,
        waitSeconds: secondsLeft(),
        ...(hasFollowed && { onProgress: () => {} }),
      });
    } else if (secondsLeft() === 0 || options.signal?.aborted) {
      return betweenRuns(task);
    } else {
      await sleep(POLL_MS);
    }
  }
}

async function verdictOfTask(task: TaskRecord, options: AwaitOptions): Promise<AwaitedTask> {
  const awaited = await awaitRun((await runOfTask(task)).id, options);
  const ending = awaited.finished && exitCodeOf(awaited.result) === EXIT.ok ? storedEndingOf(task) : undefined;
  return ending === undefined || ending.exitCode === EXIT.ok ? awaited : { ...awaited, shortfall: ending };
}

function betweenRuns(task: TaskRecord): Awaited {
  const last = runsOfTask(task.ref).at(-1);
  if (last !== undefined) return { finished: false, run: summarizeRun(last) };

  const name = fullTaskName(task);
  const hint = `Wait again with: agentctl await ${name}`;
  throw new AgentctlError(EXIT.stillRunning, 'RUN_NOT_FINISHED', `The first run of ${name} is about to start.`, hint);
}
