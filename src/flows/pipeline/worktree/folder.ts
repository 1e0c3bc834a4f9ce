import { openCheckout } from '../../../checkout/open.ts';
import type { Worktree } from '../../../checkout/worktree.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { homePath } from '../../../system/home.ts';
import { isWithin, realPath, relativePath } from '../../../system/paths.ts';

/** The same for the task's whole life: some agents resume a conversation only where it began. */
export function worktreeOf({ id }: Pick<PlanTask, 'id'>): string {
  return realPath(homePath('worktrees', id));
}

/** The checkout of a task, or of a landing. */
export function openWorktree(id: string, repository: string): Worktree {
  return openCheckout({ kind: 'worktree', folder: worktreeOf({ id }), repository });
}

export function worktreeIdAround(folder: string): string | undefined {
  return isTaskWorktree(folder) ? relativePath(realPath(homePath('worktrees')), folder).split('/')[0] : undefined;
}

export function isTaskWorktree(tree: string): boolean {
  return isWithin(realPath(homePath('worktrees')), tree);
}
