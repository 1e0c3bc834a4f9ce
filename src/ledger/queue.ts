import { execute, insert, select } from './database.ts';

/** A place in the queue for a work tree. Its holder is a run, or a command that needs the tree to itself. */
export interface QueueEntry {
  holder: string;
  tree: string;
  shared: boolean;
}

export function joinQueue({ holder, tree, shared }: QueueEntry): void {
  insert('turns', { holder, tree, shared });
}

export function leaveQueue(holder: string): void {
  execute('DELETE FROM turns WHERE holder = ?', holder);
}

/** The entries of every work tree's queue, oldest first. */
export const queueEntries = (): QueueEntry[] => select('SELECT holder, tree, shared FROM turns ORDER BY sequence');
