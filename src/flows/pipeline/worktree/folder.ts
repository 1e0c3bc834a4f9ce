import { openCheckout } from '../../../checkout/open.ts';
import type { Worktree } from '../../../checkout/worktree.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { homePath } from '../../../system/home.ts';
import { isWithin, realPath } from '../../../system/paths.ts';

/** The same for the task's whole life: some agents resume a conversation only where it began. */
export function worktreeOf({ id }: Pick<PlanTask, 'id'>): string {
  return realPath(homePath('worktrees', id));
}

/** The checkout of a task, or of a landing. */
export function openWorktree(id: string, repository: string): Worktree {
  return openCheckout({ kind: 'worktree', folder: worktreeOf({ id }), repository });
}

export function isTaskWorktree(tree: string): boolean {
  return isWithin(realPath(homePath('worktrees')), tree);
}
