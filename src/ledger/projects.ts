import { timestamp } from '../system/clock.ts';
import { execute, select } from './database.ts';

/** Tasks and events refer to their project's row. */
export function ensureProject({ key, root }: { key: string; root: string }): void {
  execute('INSERT OR IGNORE INTO projects VALUES (?, ?, ?)', key, root, timestamp());
}

export function knownProjects(): { key: string; root: string }[] {
  return select('SELECT key, root FROM projects ORDER BY root, createdAt');
}
