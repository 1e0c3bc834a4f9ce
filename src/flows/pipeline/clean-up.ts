import { removeIfNothingIsLost } from '../../checkout/keep-work.ts';
import { spareBytesOf } from '../../checkout/spares.ts';
import type { Config } from '../../config/config.ts';
import { tryDeleteBranch } from '../../git/branch.ts';
import { isAncestor } from '../../git/history.ts';
import { isWorktree } from '../../git/worktrees.ts';
import { getBranch } from '../../ledger/pipeline/plans.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';
import { isLive } from '../../ledger/runs.ts';
import { cancelRun } from '../../runs/cancel.ts';
import type { Warning } from '../../system/errors.ts';
import { endTaskIfOpen } from '../runtime/cycles.ts';
import { unendedTaskOfSameName } from './find.ts';
import { cancelBatchRunsWith, removeBatchWorktree } from './merge-queue/batch-worktree.ts';
import { runTaskOf, SCHEDULER, SIDE_TASKS, taskBranchOf } from './names.ts';
import { runsFor } from './stage-work.ts';
import { describeWorktree } from './worktree/files.ts';

export async function cancelRunsOf(task: PlanTask): Promise<void> {
  for (const run of runsFor(task).filter(isLive)) await cancelRun(run.id);
  await cancelBatchRunsWith(task);
}

/** For a task that has ended: closes the tasks that its runs count on, so that neither a lead nor `gc` waits for them. */
export function closeRunTasks(task: PlanTask): void {
  if (unendedTaskOfSameName(task) !== undefined) return;

  const ran = new Set(runsFor(task).map(({ taskId }) => taskId));
  for (const name of [undefined, ...SIDE_TASKS].map((sideTask) => runTaskOf(task, sideTask))) {
    if (ran.has(name.taskId))
      endTaskIfOpen(name, { kind: 'closed', by: SCHEDULER, note: `The task is ${task.status}.` });
  }
}

/** Removes the worktree if a branch holds all of its work, and the task's branch too if the plan's holds that. */
export async function removeWorktreeIfSafe(task: PlanTask, config: Config): Promise<Warning[]> {
  await removeBatchWorktree(task, config);
  const worktree = describeWorktree(task);
  const { root, repository } = worktree.checkout;
  const [branch, planBranch] = [taskBranchOf(task), getBranch(task).name];
  // Once a task has been merged, nobody would look for a later commit on its branch.
  const on = task.status === 'merged' ? undefined : branch;
  // Commits that cannot be published on the branch are kept under a ref of their own.
  if (isWorktree(root) && task.progress.copied !== null) await worktree.checkout.syncBranch(branch).catch(() => {});
  const branches = { mergedInto: planBranch, on };
  const { isGone, warnings } = await removeIfNothingIsLost(worktree, branches, spareBytesOf(config));

  if (isGone && (await isAncestor(repository, `refs/heads/${branch}`, `refs/heads/${planBranch}`)))
    await tryDeleteBranch(repository, branch);
  return warnings;
}
