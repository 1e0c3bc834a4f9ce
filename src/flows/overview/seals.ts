import type { ArtifactKind } from '../../evidence/artifacts.ts';
import { getRun, isLive } from '../../ledger/runs.ts';
import { checkSealedFiles } from '../../runs/sealed.ts';

export type WithAlteredFlag<Run> = Run & { isAltered: boolean };

/** Hashes only the result, to keep a long list of runs fast. A file that has been deleted does not count as altered. */
export function withAlteredFlag<Run extends { runId: string }>(listed: Run): WithAlteredFlag<Run> {
  return { ...listed, isAltered: hasAlteredFile(listed.runId, ['result']) };
}

/** Also hashes the patch, the log and the checksum file. For the few runs of one task. */
export function withEveryFileChecked<Run extends { runId: string }>(listed: Run): WithAlteredFlag<Run> {
  return { ...listed, isAltered: hasAlteredFile(listed.runId) };
}

function hasAlteredFile(runId: string, kinds?: ArtifactKind[]): boolean {
  const run = getRun(runId);
  return !isLive(run) && checkSealedFiles(run, kinds).some(({ state }) => state === 'altered');
}
