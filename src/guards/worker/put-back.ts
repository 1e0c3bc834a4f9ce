import { hookFile, putBackByHook } from '../../job/hook-files.ts';
import { fetchObjects, objectPath } from '../../snapshot/objects.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../../snapshot/restore-files.ts';
import { type Change, reversed, type Snapshot } from '../../snapshot/snapshot.ts';
import { retakeSnapshot } from '../../snapshot/take.ts';
import { writeAtomically } from '../../system/files.ts';
import { workChanges } from '../../verdict/changes.ts';
import { pathRules } from '../../verdict/path-rules.ts';
import type { GuardedRun } from './run.ts';

/*
 * The stop hook runs the checks while the worker's processes are alive, so nobody can tell who wrote what. The verdict
 * therefore excuses nothing that the checks wrote here: a forbidden write is put back, or else held against the worker.
 */

/** Puts back what the contract forbids among the changes since `found`. Returns the workspace as it is left. */
export async function putBackForbiddenWrites(run: GuardedRun, found: Snapshot): Promise<Snapshot> {
  const now = await retakeSnapshot(found, undefined, { mayBeBroken: true });
  const context = { plan: run.plan, sealedFiles: await run.sealedFiles() };
  const { mayChange } = pathRules(context, [found, now]);
  const forbidden = workChanges(found, now, context).filter(({ path }) => !mayChange(path));

  const reversals = await reversalsOf(forbidden, now);
  if (reversals.length === 0) return now;

  const records = reversals.map(({ path, before }) => ({ path, keptIn: before && objectPath(before.hash) }));
  writeAtomically(hookFile(run.folder, 'putBack'), JSON.stringify([...putBackByHook(run.folder), ...records]));
  restoreFiles(now, reversals);
  return retakeSnapshot(found, undefined, { mayBeBroken: true });
}

/** Leaves out a change that cannot be put back without losing content. */
async function reversalsOf(changes: Change[], now: Snapshot): Promise<Change[]> {
  const states = changes.flatMap(({ path, before, after }) => [before, after].map((state) => ({ path, state })));
  await fetchObjects(now.repositories, states);

  const reversals = changes.filter(isRestorable).map(reversed);
  if (obstaclesTo(now, reversals).length === 0) return reversals;
  return reversals.filter((reversal) => obstaclesTo(now, [reversal]).length === 0);
}
