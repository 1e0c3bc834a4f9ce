import { hashesSealedAt } from '../ledger/artifacts.ts';
import type { RunPlan } from '../runs/plan.ts';
import { fetchObjects, objectPath } from '../snapshot/objects.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../snapshot/restore-files.ts';
import { type Change, reversed, type Snapshot } from '../snapshot/snapshot.ts';
import { retakeSnapshot } from '../snapshot/take.ts';
import { type Notice, noticesFrom } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { hookFile } from './hook-files.ts';
import { ruleFinder } from './rules.ts';
import { pathKinds, workChanges } from './sort-changes.ts';

/*
 * The stop hook runs the checks while the worker's processes are alive, so nobody can tell who wrote what. The judge
 * therefore excuses nothing: a forbidden write is put back here, or else held against the worker.
 */

interface PutBack {
  path: string;
  /** The file in the object store with what had been written. Null for a removal. */
  keptIn: string | null;
}

/** Puts back what the contract forbids among the changes since `found`. Returns the workspace as it is left. */
export async function putBackForbiddenWrites(plan: RunPlan, runFolder: string, found: Snapshot): Promise<Snapshot> {
  const now = await retakeSnapshot(found, undefined, { mayBeWrecked: true });
  const context = { plan, hashesSealedAt };
  const ruleBrokenBy = ruleFinder(plan, pathKinds(context, [found, now]).isProtected);
  const forbidden = workChanges(found, now, context).filter(({ path }) => ruleBrokenBy(path) !== null);

  const reversals = await reversalsOf(forbidden, now);
  if (reversals.length === 0) return now;

  const records = reversals.map(({ path, before }) => ({ path, keptIn: before && objectPath(before.hash) }));
  writeAtomically(hookFile(runFolder, 'putBack'), JSON.stringify([...putBackIn(runFolder), ...records]));
  restoreFiles(now, reversals);
  return retakeSnapshot(found, undefined, { mayBeWrecked: true });
}

export function putBackWarning(runFolder: string): Notice[] {
  const files = listSome([...new Set(putBackIn(runFolder).map(({ path }) => path))]);
  return noticesFrom({
    HOOK_PUT_BACK:
      files !== '' &&
      `Files that the contract forbids changed while the stop hook ran the checks, and were put back: ${files}. ${hookFile(runFolder, 'putBack')} says where their content is kept.`,
  });
}

/** The files in the object store that hold the only copy of what was put back. */
export function putBackCopies(runFolder: string): string[] {
  return putBackIn(runFolder).flatMap(({ keptIn }) => keptIn ?? []);
}

/** Only those that lose nothing. */
async function reversalsOf(changes: Change[], now: Snapshot): Promise<Change[]> {
  const states = changes.flatMap(({ path, before, after }) => [before, after].map((state) => ({ path, state })));
  await fetchObjects(now.repositories, states);

  const reversals = changes.filter(isRestorable).map(reversed);
  if (obstaclesTo(now, reversals).length === 0) return reversals;
  return reversals.filter((reversal) => obstaclesTo(now, [reversal]).length === 0);
}

function putBackIn(runFolder: string): PutBack[] {
  return readOwnJson<PutBack[]>(hookFile(runFolder, 'putBack')) ?? [];
}
