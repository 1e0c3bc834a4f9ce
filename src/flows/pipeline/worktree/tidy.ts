import { currentBranch, tryDeleteBranch } from '../../../git/branch.ts';
import { isAncestor } from '../../../git/history.ts';
import { operationUnderWay } from '../../../git/operation.ts';
import { isWorktree, removeWorktree } from '../../../git/worktrees.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { isLive } from '../../../ledger/runs.ts';
import { cancelRun } from '../../../runs/cancel.ts';
import { type Notice, noticesFrom } from '../../../system/errors.ts';
import { listSome } from '../../../system/text.ts';
import { concludeTask } from '../../runtime/cycles.ts';
import { liveNamesakeOf } from '../find.ts';
import { runsFor } from '../job.ts';
import { CHORES, labelOf, runTaskOf, SCHEDULER, taskBranchOf } from '../names.ts';
import { repositoriesWithOwnWork, uncommittedIn } from './edits.ts';
import { worktreeOf } from './place.ts';
import { shelveLeftovers } from './unmerged.ts';

export async function cancelRunsOf(task: PlanTask): Promise<void> {
  for (const run of runsFor(task).filter(isLive)) await cancelRun(run.id);
}

/** For a task that has ended: nothing of it stays open for a lead, or for `gc`, to wait on. */
export function closeRunTasks(task: PlanTask): void {
  if (liveNamesakeOf(task) !== undefined) return;

  const ran = new Set(runsFor(task).map(({ taskId }) => taskId));
  for (const name of [undefined, ...CHORES].map((chore) => runTaskOf(task, chore))) {
    if (ran.has(name.taskId))
      concludeTask(name, { kind: 'closed', by: SCHEDULER, note: `The task is ${task.status}.` });
  }
}

/** Removes the worktree if a branch holds all of its work, and the branch too if the plan's does. */
export async function removeIfSafe(task: PlanTask): Promise<Notice[]> {
  const worktree = worktreeOf(task);
  const branch = taskBranchOf(task);
  const { root } = getProject(task.projectId);
  const warnings: Notice[] = [];

  if (isWorktree(worktree)) {
    const { edits, nested } = await uncommittedIn(task);
    const isMerged = await isAncestor(worktree, 'HEAD', `refs/heads/${getBranch(task).name}`);
    const isSafe =
      edits.length + nested.length === 0 &&
      (await operationUnderWay(worktree)) === null &&
      (isMerged || (task.status !== 'merged' && (await currentBranch(worktree)) === branch));
    if (!isSafe)
      return noticesFrom({
        WORKTREE_KEPT: `${worktree} holds work for ${labelOf(task)} that is not merged, and is kept.`,
      });

    const repositories = await repositoriesWithOwnWork(task);
    if (repositories.length > 0)
      return noticesFrom({
        WORKTREE_KEPT: `${worktree} is kept: it has the only copy of work in ${listSome(repositories)}. Push or move that first.`,
      });
    warnings.push(...(await shelveLeftovers(task)));
    await removeWorktree(root, worktree);
  }

  if (await isAncestor(root, `refs/heads/${branch}`, `refs/heads/${getBranch(task).name}`))
    await tryDeleteBranch(root, branch);
  return warnings;
}
