import type { IndexChange } from '../../git/restore-index.ts';
import type { GitStateChange } from '../../snapshot/restore-git-state.ts';
import type { Change } from '../../snapshot/snapshot.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { homePath } from '../../system/home.ts';

/** What an undo does: each change leads from what it found to what it leaves. Swapped, it undoes the undo. */
export interface Reversal {
  files: Change[];
  index: IndexChange[];
  repositories: GitStateChange[];
}

function reversalPath(undoId: string): string {
  return homePath('undos', `${undoId}.json`);
}

export function saveReversal(undoId: string, reversal: Reversal): void {
  writeAtomically(reversalPath(undoId), JSON.stringify(reversal));
}

/** Older releases recorded no repositories. */
export function readReversal(undoId: string): Reversal {
  return { files: [], index: [], repositories: [], ...readOwnJson<Reversal>(reversalPath(undoId)) };
}
