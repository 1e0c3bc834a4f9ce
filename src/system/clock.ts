import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** A longer gap between two readings means that the machine slept, or that this process was suspended. */
const LONGEST_WAKING_GAP_MS = 1000;

/** Used instead of `performance.now`, which takes several milliseconds to load. */
export const monotonicMs = (): number => process.uptime() * 1000;

export function timestamp(): string {
  return new Date().toISOString();
}

/**
 * A stopwatch in milliseconds that leaves out the time asleep. Platforms disagree on whether their monotonic clock
 * runs during sleep, so it adds up the gaps between readings instead: read it several times a second.
 */
export function stopwatchWithoutSleep(now: () => number = monotonicMs): () => number {
  let last = now();
  let elapsed = 0;

  return () => {
    const current = now();
    elapsed += Math.min(current - last, LONGEST_WAKING_GAP_MS);
    last = current;
    return elapsed;
  };
}

/** Polls until `condition` holds, and says whether it did within `limitMs`. */
export async function waitUntil(
  condition: () => boolean | Promise<boolean>,
  limitMs: number,
  intervalMs = 20,
): Promise<boolean> {
  const elapsed = stopwatchWithoutSleep();
  while (!(await condition())) {
    if (elapsed() >= limitMs) return false;
    await sleep(intervalMs);
  }
  return true;
}

/** "340 ms", "12 s", "4 min 5 s", "2 h 10 min" */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;

  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds} s`;

  const minutes = Math.floor(seconds / 60);
  const remainder = (count: number, unit: string) => (count % 60 === 0 ? '' : ` ${count % 60} ${unit}`);
  if (minutes < 60) return `${minutes} min${remainder(seconds, 's')}`;
  return `${Math.floor(minutes / 60)} h${remainder(minutes, 'min')}`;
}
