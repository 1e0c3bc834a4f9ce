import type { Result } from '../../evidence/result.ts';
import type { Change } from '../../snapshot/snapshot.ts';
import { sha256 } from '../../system/hash.ts';
import type { Iteration } from './session.ts';

/* Whether a long run is getting anywhere, judged by the tree and the checks alone. */

const MOST_FIXES = 5;
/** A check for the whole objective fails alike until the end, so work that claims to mend nothing gets longer. */
const MOST_CHANGES = 10;

/** What differs between two showings of one failure: durations, clock times, addresses, places in a file, temporary names. */
const NOISE =
  /duration_ms:? *[\d.]+|\b\d[\d.]{0,20} ?(?:[nµum]?s|sec|seconds?|min)\b|[\dT-]{0,12}\d:\d\d:\d\d[\d.Z]*|0x[\da-f]+|:\d+(?::\d+)?\b|\b(?:line|pid|seed) \d+|\/te?mp\/\S+/gi;

export const UNTOUCHED = fingerprintOf([]);

export function fingerprintOf(changes: Change[]): string {
  return sha256(JSON.stringify(changes.map(({ path, after }) => [path, after?.hash, after?.mode]))).slice(0, 16);
}

export function signatureOf(commands: Result['commands']): string {
  const failures = commands
    .filter(({ failure }) => failure !== null)
    .map(({ command, failure, outputTail }) => {
      // The tail is cut at a length, so its first lines shift with the noise.
      const lines = outputTail.replace(NOISE, '').trim().split('\n');
      return [command, failure, lines.slice(lines.length > 5 ? 1 : 0).slice(-25)];
    });
  return sha256(JSON.stringify(failures)).slice(0, 16);
}

/** A tree that has not been seen before, or more checks passing on one that has. */
export function madeProgress({ tree, checks }: Iteration, earlier: Iteration[]): boolean {
  const alike = earlier.filter((other) => other.tree === tree);
  if (alike.length === 0) return tree !== UNTOUCHED;

  const scores = alike.flatMap((other) => other.checks?.passed.length ?? []);
  return checks !== null && scores.length > 0 && checks.passed.length > Math.max(...scores);
}

/** The iterations since the last that made progress, of those from position `from` on. */
export function stagnantTail(iterations: Iteration[], from: number): Iteration[] {
  const last = iterations.findLastIndex((iteration, index) => madeProgress(iteration, iterations.slice(0, index)));
  return iterations.slice(Math.max(from, last + 1)).filter(({ counts }) => counts);
}

/** The different trees on which the latest failure has shown itself unchanged, once they are too many. */
export function survivedFixes(iterations: Iteration[]): Iteration[] | null {
  const checked = iterations.filter(({ checks, counts }) => counts && checks !== null);
  const latest = checked.at(-1)?.checks;
  if (!latest?.failed.length) return null;

  const streak = checked.slice(checked.findLastIndex(({ checks }) => checks?.signature !== latest.signature) + 1);
  const tries = streak.filter(
    ({ tree }, index) => tree !== UNTOUCHED && streak.findIndex((other) => other.tree === tree) === index,
  );
  return tries.length >= MOST_CHANGES || tries.filter(({ isFix }) => isFix).length >= MOST_FIXES ? tries : null;
}
