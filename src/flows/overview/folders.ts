import { fullTaskName } from '../../attempts/history.ts';
import { worktreeAround } from '../../system/worktree-folders.ts';
import type { TaskFolder } from '../../tasks/worktree.ts';
import { worktreeFolderOf } from '../longrun/folders.ts';
import { loadSession } from '../longrun/record.ts';
import { findLongrunRoot } from '../longrun/root.ts';

/** Where the work of the current folder's long run is, if `name` is `longrun`. */
export function folderOfFlow(name: string): TaskFolder | undefined {
  const session = name === 'longrun' ? loadSession(findLongrunRoot(undefined)) : undefined;
  if (session === undefined) return undefined;

  const path = worktreeFolderOf(session) ?? session.root;
  const isAbsent = session.worktree && path === session.root && session.stretch.ending?.outcome !== 'done';
  return isAbsent ? undefined : { task: fullTaskName(session.task), path, worktree: worktreeAround(path) ?? null };
}
