import type { GitStateChange } from '../snapshot/restore-git-state.ts';
import type { IndexChange } from '../snapshot/restore-index.ts';
import type { Change } from '../snapshot/snapshot.ts';
import { timestamp } from '../system/clock.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { homePath } from '../system/home.ts';
import { insert, select } from './database.ts';

export interface UndoRecord {
  id: string;
  /** The run whose changes it took back, or, for the undo of an undo, put back again. */
  runId: string;
  taskRef: number;
  workspace: string;
  /** The sequence number of the last run that left the queue before it. */
  afterSequence: number;
  createdAt: string;
}

const UNDOS = 'SELECT undos.*, taskRef, workspace FROM undos JOIN runs ON runs.id = runId';

export function insertUndo({ id, runId, afterSequence }: Pick<UndoRecord, 'id' | 'runId' | 'afterSequence'>): void {
  insert('undos', { id, runId, afterSequence, createdAt: timestamp() });
}

export function undosWithPrefix(prefix: string): UndoRecord[] {
  return select<UndoRecord>(`${UNDOS} WHERE undos.id >= ? AND undos.id < ?`, prefix, `${prefix}~`);
}

/** Oldest first. */
export function undosInWorkspace(workspace: string): UndoRecord[] {
  return select<UndoRecord>(`${UNDOS} WHERE workspace = ? ORDER BY undos.rowid`, workspace);
}

export const allUndos = (): UndoRecord[] => select(UNDOS);

/** What an undo does: each change leads from what it found to what it leaves. Swapped, it undoes the undo. */
export interface Reversal {
  files: Change[];
  index: IndexChange[];
  repositories: GitStateChange[];
}

const reversalPath = (undoId: string) => homePath('undos', `${undoId}.json`);

export function saveReversal(undoId: string, reversal: Reversal): void {
  writeAtomically(reversalPath(undoId), JSON.stringify(reversal));
}

/** Older releases recorded no repositories. */
export function readReversal(undoId: string): Reversal {
  return { files: [], index: [], repositories: [], ...readOwnJson<Reversal>(reversalPath(undoId)) };
}
