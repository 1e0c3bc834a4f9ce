import { timestamp } from '../system/clock.ts';
import { execute } from './database.ts';

/** Tasks and events refer to their project's row. */
export function ensureProject({ key, root }: { key: string; root: string }): void {
  execute('INSERT OR IGNORE INTO projects VALUES (?, ?, ?)', key, root, timestamp());
}
