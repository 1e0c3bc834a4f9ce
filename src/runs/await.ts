import { type Activity, followActivity } from '../job/activity.ts';
import { getRun, isLive, type RunRecord } from '../ledger/runs.ts';
import { sleep, stopwatchWithoutSleep } from '../system/clock.ts';
import { runPath } from '../system/home.ts';
import { recoverIfAbandoned } from './abandoned.ts';
import { findRun } from './find.ts';
import { readSealedResult, type SealedResult } from './sealed.ts';
import { type RunSummary, summarizeRun } from './status.ts';

export interface AwaitOptions {
  /** By default the run's timeout plus 30 s, not counting time in the queue or in checks. */
  waitSeconds?: number | undefined;
  /** Ends the wait, never the run. */
  signal?: AbortSignal | undefined;
  /** Called several times a second, with what the run has done since the last call. */
  onProgress?(run: RunSummary, activity: Activity[]): void;
}

export type Awaited = { finished: true; result: SealedResult } | { finished: false; run: RunSummary };

const SPARE_SECONDS = 30;
const POLL_MS = 20;
const SLOW_POLL_MS = 200;

/** Waits for a run to end, and verifies its sealed files before it reports. Can be interrupted and repeated. */
export async function awaitRun(name: string, options: AwaitOptions = {}): Promise<Awaited> {
  const run = await waitForEnd(await findRun(name), options);
  return isLive(run) ? { finished: false, run: summarizeRun(run) } : { finished: true, result: readSealedResult(run) };
}

/** Returns the run's record when the run ends or the wait is over, whichever comes first. */
export async function waitForEnd(start: RunRecord, options: AwaitOptions): Promise<RunRecord> {
  const { waitSeconds, signal, onProgress } = options;
  const limitMs = (waitSeconds ?? start.timeoutSeconds + SPARE_SECONDS) * 1000;
  const newActivity = followActivity(runPath(start.id));
  const elapsed = stopwatchWithoutSleep();
  let run = start;
  let waitedMs = 0;
  let lookedAt = Number.NEGATIVE_INFINITY;

  while (isLive(run) && waitedMs < limitMs && !signal?.aborted) {
    const before = elapsed();
    if (before - lookedAt >= SLOW_POLL_MS) {
      lookedAt = before;
      await recoverIfAbandoned(run);
      onProgress?.(summarizeRun(run), newActivity());
    }

    await sleep(POLL_MS);
    if (waitSeconds !== undefined || (run.stage !== 'queued' && run.stage !== 'checking'))
      waitedMs += elapsed() - before;
    run = getRun(run.id);
  }

  run = await recoverIfAbandoned(run);
  onProgress?.(summarizeRun(run), newActivity());
  return run;
}
