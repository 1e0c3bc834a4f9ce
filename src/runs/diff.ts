import { modifiedFilesOf, readObservations } from '../execution/observations.ts';
import { findRun } from './find.ts';
import { runPath } from './plan.ts';
import { verifiedFile } from './sealed.ts';

export interface RunDiff {
  runId: string;
  /** Every changed file, with those whose content the patch leaves out. */
  modifiedFiles: string[];
  /** Verified a moment ago. Null when there is nothing to show. */
  patchArtifact: string | null;
}

export async function readDiff(name: string): Promise<RunDiff> {
  const run = await findRun(name);
  const patchArtifact = verifiedFile(run, 'patch') ?? null;
  const modifiedFiles = modifiedFilesOf(readObservations(runPath(run.id)));
  return { runId: run.id, modifiedFiles, patchArtifact };
}
