import { execute, insert, select } from './database.ts';

/** A place in the queue for a work tree. Its holder is a run, or a command that needs the tree to itself. */
export interface Turn {
  holder: string;
  tree: string;
  shared: boolean;
}

export function joinQueue({ holder, tree, shared }: Turn): void {
  insert('turns', { holder, tree, shared: Number(shared) });
}

export function leaveQueue(holder: string): void {
  execute('DELETE FROM turns WHERE holder = ?', holder);
}

/** The turns of every work tree, oldest first. */
export function allTurns(): Turn[] {
  const rows = select<Omit<Turn, 'shared'> & { shared: number }>(
    'SELECT holder, tree, shared FROM turns ORDER BY sequence',
  );
  return rows.map((row) => ({ ...row, shared: row.shared === 1 }));
}
