import type { Result } from '../../evidence/result.ts';
import { sleep } from '../../system/clock.ts';

const LONGEST_BACKOFF_MS = 15 * 60 * 1000;
const JITTER = 0.25;

export interface WaitsSoFar {
  count: number;
  totalMs: number;
}

/**
 * How long to wait before a run that met a usage limit or an outage is tried again: until the limit resets if the agent
 * said when, else 1, 2, 4, 8 s and so on. Null when that would take the waiting past its bound.
 */
export function pauseFor(
  { workerError }: Pick<Result, 'workerError'>,
  { count, totalMs }: WaitsSoFar,
  maxWaitSeconds: number,
  { now = Date.now(), random = Math.random() } = {},
): number | null {
  // The jitter keeps flows that share one account from all coming back at once.
  const backoffMs = Math.min(LONGEST_BACKOFF_MS, 1000 * 2 ** count) * (1 + JITTER * random);
  const untilResetMs = workerError?.resetAt === undefined ? 0 : Date.parse(workerError.resetAt) - now;

  const pauseMs = Math.round(untilResetMs > 0 ? Math.max(backoffMs, untilResetMs + 1000 * random) : backoffMs);
  return totalMs + pauseMs > maxWaitSeconds * 1000 ? null : pauseMs;
}

/** By the wall clock: a limit resets whether or not this machine is awake. */
export async function sleepUntil(time: number, isCalledOff: () => boolean): Promise<void> {
  while (Date.now() < time && !isCalledOff()) await sleep(Math.min(250, time - Date.now()));
}
