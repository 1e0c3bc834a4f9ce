import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { homePath } from '../../../system/home.ts';
import { isWithin, realPath } from '../../../system/paths.ts';

/** The same for the task's whole life: some agents resume a conversation only where it began. */
export function worktreeOf({ id }: Pick<PlanTask, 'id'>): string {
  return realPath(homePath('worktrees', id));
}

export function isTaskWorktree(tree: string): boolean {
  return isWithin(realPath(homePath('worktrees')), tree);
}
