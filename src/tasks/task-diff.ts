import { findRun } from '../runs/find.ts';
import { assertEnded } from '../runs/sealed.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { usageError } from '../system/errors.ts';
import { diffOf, workLeftBy } from './current-work.ts';
import { loadHistory } from './history.ts';

/** A task's whole diff as one of its runs left it, for reading: binary content and secrets are left out. */
export async function readTaskDiff(
  name: string,
  limit: number,
): Promise<{ runId: string; modifiedFiles: string[]; patch: string }> {
  const run = await findRun(name);
  assertEnded(run);

  const work = workLeftBy(run, loadHistory(run.taskRef));
  if (work === undefined) {
    throw usageError(
      'SNAPSHOT_MISSING',
      `Run ${run.id} took no snapshot, or \`agentctl gc\` has freed it.`,
      'Name another run of the task.',
    );
  }
  return { runId: run.id, modifiedFiles: pathsOf(work.changes), patch: await diffOf(work, limit) };
}
