import type { Result } from '../../evidence/result.ts';
import type { Change } from '../../snapshot/snapshot.ts';
import { sha256 } from '../../system/hash.ts';
import type { Iteration } from './record.ts';

/* Whether a long run makes progress, judged by the files and the checks alone. */

/** How many attempted fixes the same failure may survive. */
const MOST_FIXES = 5;
/** A check of the whole objective fails in the same way until the end, so work that claims no fix gets a higher limit. */
const MOST_CHANGES = 10;

/** What varies when a failure repeats: durations, clock times, addresses, places in a file, temporary names. */
const NOISE =
  /duration_ms:? *[\d.]+|\b\d[\d.]{0,20} ?(?:[nµum]?s|sec|seconds?|min)\b|[\dT-]{0,12}\d:\d\d:\d\d[\d.Z]*|0x[\da-f]+|:\d+(?::\d+)?\b|\b(?:line|pid|seed) \d+|\/te?mp\/\S+/gi;

export const NO_CHANGES = fingerprintOfChanges([]);

export function fingerprintOfChanges(changes: Change[]): string {
  return sha256(JSON.stringify(changes.map(({ path, after }) => [path, after?.hash, after?.mode]))).slice(0, 16);
}

/** A hash that is the same whenever the same checks fail in the same way. */
export function failureSignature(commands: Result['commands']): string {
  const failures = commands
    .filter(({ failure }) => failure !== null)
    .map(({ command, failure, outputTail }) => {
      // The tail is cut at a length, so its first lines shift with the noise.
      const lines = outputTail.replace(NOISE, '').trim().split('\n');
      return [command, failure, lines.slice(lines.length > 5 ? 1 : 0).slice(-25)];
    });
  return sha256(JSON.stringify(failures)).slice(0, 16);
}

/** True if the files are in a state not seen before, or if more checks pass than last time they were in this state. */
export function madeProgress({ tree, checks }: Iteration, earlier: Iteration[]): boolean {
  const alike = earlier.filter((other) => other.tree === tree);
  if (alike.length === 0) return tree !== NO_CHANGES;

  const scores = alike.flatMap((other) => other.checks?.passed.length ?? []);
  return checks !== null && scores.length > 0 && checks.passed.length > Math.max(...scores);
}

/** The iterations since the last that made progress, of those from position `from` on. */
export function iterationsWithoutProgress(iterations: Iteration[], from: number): Iteration[] {
  const last = iterations.findLastIndex((iteration, index) => madeProgress(iteration, iterations.slice(0, index)));
  return iterations.slice(Math.max(from, last + 1)).filter(({ counts }) => counts);
}

/** The iterations that changed the files without changing the latest failure. Null until there are too many of them. */
export function ineffectiveFixes(iterations: Iteration[]): Iteration[] | null {
  const checked = iterations.filter(({ checks, counts }) => counts && checks !== null);
  const latest = checked.at(-1)?.checks;
  if (!latest?.failed.length) return null;

  const streak = checked.slice(checked.findLastIndex(({ checks }) => checks?.signature !== latest.signature) + 1);
  const tries = streak.filter(
    ({ tree }, index) => tree !== NO_CHANGES && streak.findIndex((other) => other.tree === tree) === index,
  );
  return tries.length >= MOST_CHANGES || tries.filter(({ isFix }) => isFix).length >= MOST_FIXES ? tries : null;
}
