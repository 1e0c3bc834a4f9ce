import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { homePath } from '../../system/home.ts';
import type { IndexChange } from '../../workspace/restore-index.ts';
import type { Change } from '../../workspace/snapshot/snapshot.ts';

/** What an undo does: each change leads from what it found to what it leaves. Swapped, it undoes the undo. */
export interface Reversal {
  files: Change[];
  index: IndexChange[];
}

function reversalPath(undoId: string): string {
  return homePath('undos', `${undoId}.json`);
}

export function saveReversal(undoId: string, reversal: Reversal): void {
  writeAtomically(reversalPath(undoId), JSON.stringify(reversal));
}

export function readReversal(undoId: string): Reversal | undefined {
  return readOwnJson<Reversal>(reversalPath(undoId));
}
