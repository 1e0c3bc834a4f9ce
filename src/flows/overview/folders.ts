import { fullTaskName } from '../../attempts/history.ts';
import { unlessAgentctlError } from '../../system/errors.ts';
import { worktreeAround } from '../../system/worktree-folders.ts';
import type { TaskFolder } from '../../tasks/worktree.ts';
import { worktreeFolderOf } from '../longrun/folders.ts';
import { loadSession } from '../longrun/record.ts';
import { findLongrunRoot } from '../longrun/root.ts';
import { phaseDirName } from '../phases/drafts.ts';
import { isOpen, phaseWorktree, usersTreeOf } from '../phases/worktree/record.ts';

/** The worktree of the current folder's phase of this name or, for `longrun`, of its long run. */
export function worktreeOfFlow(name: string): TaskFolder | undefined {
  const root = usersTreeOf(process.cwd());
  const phase = unlessAgentctlError(() => phaseWorktree(root, phaseDirName(root, name)));
  if (phase && isOpen(phase)) return { task: phase.dir, path: phase.tree, worktree: phase.tree };

  const session = name === 'longrun' ? loadSession(findLongrunRoot(undefined)) : undefined;
  const path = session && worktreeFolderOf(session);
  return session && path
    ? { task: fullTaskName(session.task), path, worktree: worktreeAround(path) ?? null }
    : undefined;
}
