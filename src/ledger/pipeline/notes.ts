import { timestamp } from '../../system/clock.ts';
import { insert, select } from '../database.ts';

/** A remark on a task, or an intervention: who did what, and why. */
export interface Note {
  taskId: string;
  /** The task's, when the note was made. */
  version: number;
  /** `note` for a remark. */
  action: string;
  by: string;
  via: 'cli' | 'mcp' | 'board' | 'scheduler';
  text: string | null;
  createdAt: string;
}

export function insertNote(note: Omit<Note, 'createdAt'>): void {
  insert('planNotes', { ...note, createdAt: timestamp() });
}

export function notesOf(taskId: string): Note[] {
  return select<Note>(
    'SELECT taskId, version, action, by, via, text, createdAt FROM planNotes WHERE taskId = ? ORDER BY id',
    taskId,
  );
}
