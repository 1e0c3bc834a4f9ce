import { tipOf } from '../../../git/branch.ts';
import { operationUnderWay } from '../../../git/operation.ts';
import { readHead } from '../../../git/repository.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { refusal } from '../../../system/errors.ts';
import { labelOf, taskBranchOf } from '../names.ts';
import { uncommittedIn } from '../worktree/files.ts';
import { worktreeOf } from '../worktree/folder.ts';
import { heldChangesOf } from './held.ts';

/** Whether somebody has worked on the task since its resolution was held. Keeping the resolution would overwrite that. */
export async function hasOwnWorkSinceHold(task: PlanTask): Promise<boolean> {
  const { conflict } = task.progress;
  const isKnown = (commit: string | null) => [null, conflict?.ours, conflict?.resolution].includes(commit);
  if (!isKnown(await tipOf(getProject(task.projectId).root, taskBranchOf(task)))) return true;

  const worktree = worktreeOf(task);
  if (!isWorktree(worktree)) return false;
  if (!isKnown(await readHead(worktree)) || (await operationUnderWay(worktree)) !== null) return true;
  return (await uncommittedIn(task)).edits.length > 0;
}

export async function refuseKeepingOverOwnWork(task: PlanTask): Promise<void> {
  if (heldChangesOf(task) === null || !(await hasOwnWorkSinceHold(task))) return;

  const message = `${labelOf(task)} has been worked on since the merger's resolution, which would overwrite that.`;
  throw refusal('OWN_RESOLUTION', message, `Commit it, and go on with: agentctl pipeline resolve ${task.id}`);
}
