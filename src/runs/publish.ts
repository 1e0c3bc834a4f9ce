import fs from 'node:fs';
import path from 'node:path';
import { ARTIFACT_KINDS, artifactBeside } from '../evidence/artifacts.ts';
import { type ArtifactRecord, hashesSealedAt } from '../ledger/artifacts.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { copyAtomically, flushToDisk, removeAbandonedTemporaries, temporaryPathIn } from '../system/files.ts';
import { sha256OfFile } from '../system/hash.ts';
import { runPath } from '../system/home.ts';
import { homeCopyOf } from './plan.ts';

/**
 * Puts a run's sealed files beside its contract, and says whether they are there. All are copied before any takes its
 * place, so that a full disk cannot leave this run's log beside an earlier run's result.
 */
export function publish(run: RunRecord, artifacts: ArtifactRecord[]): boolean {
  const folder = path.dirname(run.contractPath);
  const places = ARTIFACT_KINDS.map((kind) => artifactBeside(run.contractPath, kind));
  const copies = new Map(artifacts.map(({ path: place }) => [place, temporaryPathIn(folder)]));
  removeAbandonedTemporaries(folder);

  try {
    for (const place of places) keepIfUnknown(place, run.id);
    for (const [place, copy] of copies) {
      fs.copyFileSync(homeCopyOf(run.id, place), copy, fs.constants.COPYFILE_FICLONE);
      flushToDisk(copy);
    }

    for (const place of places) {
      const copy = copies.get(place);
      if (copy === undefined) fs.rmSync(place, { force: true });
      else fs.renameSync(copy, place);
    }
    return true;
  } catch {
    for (const copy of copies.values()) if (fs.existsSync(copy)) fs.rmSync(copy);
    return false;
  }
}

/** Before a file is replaced, it is copied to the home, unless it was sealed here and so has a copy there already. */
function keepIfUnknown(file: string, runId: string): void {
  const hash = sha256OfFile(file);
  if (hash !== undefined && !hashesSealedAt(file).includes(hash)) {
    copyAtomically(file, runPath(runId, 'replaced', path.basename(file)));
  }
}
