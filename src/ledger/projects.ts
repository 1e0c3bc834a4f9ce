import { timestamp } from '../system/clock.ts';
import { execute, select } from './database.ts';

export interface Project {
  /** Stays the same when the project moves. */
  key: string;
  root: string;
}

/** Tasks and events refer to their project's row. */
export function ensureProject({ key, root }: Project): void {
  execute('INSERT OR IGNORE INTO projects VALUES (?, ?, ?)', key, root, timestamp());
}

export function knownProjects(): Project[] {
  return select('SELECT key, root FROM projects ORDER BY root, createdAt');
}
