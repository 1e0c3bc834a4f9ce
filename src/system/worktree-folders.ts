import path from 'node:path';
import { readTextOrEmpty } from './files.ts';
import { isWithin, realPath } from './paths.ts';
import { storePath } from './store.ts';

/* Where worktrees lie in the home, and whose they are. What is known of one is kept outside it, beyond its worker's reach. */

export const WORKTREE_RECORDS = 'worktree-records';
/** The record that holds the path of the user's working tree. */
export const ORIGIN_RECORD = 'origin';

export const worktreePath = (name: string): string => realPath(storePath('worktrees', name));

export function recordPath(worktree: string, ...record: string[]): string {
  return storePath(WORKTREE_RECORDS, path.basename(worktree), ...record);
}

/** The root of the worktree that holds this path, whose links are resolved. */
export function worktreeAround(file: string): string | undefined {
  const parent = worktreePath('');
  const [name] = isWithin(parent, file) ? path.relative(parent, file).split(path.sep) : [];
  return name ? path.join(parent, name) : undefined;
}

/** For a folder in a worktree, the same folder in the user's working tree. Any other is returned as it is. */
export function originOf(folder: string): string {
  const real = realPath(folder);
  const worktree = worktreeAround(real);
  const origin = worktree && readTextOrEmpty(recordPath(worktree, ORIGIN_RECORD));
  return worktree && origin ? path.join(origin, path.relative(worktree, real)) : folder;
}
