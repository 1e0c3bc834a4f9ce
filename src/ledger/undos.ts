import { timestamp } from '../system/clock.ts';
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

export function allUndos(): UndoRecord[] {
  return select<UndoRecord>(UNDOS);
}
