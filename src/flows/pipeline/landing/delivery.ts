import { tipOf, tryDeleteBranch, upstreamTipOf } from '../../../git/branch.ts';
import { anyMessageContains, holdsWorkOf, isAncestor } from '../../../git/history.ts';
import { transaction } from '../../../ledger/database.ts';
import {
  branchesOf,
  getPlan,
  type Plan,
  type PlanBranch,
  updateBranch,
  updatePlan,
} from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { type FlowObserver, reportWarnings } from '../../runtime/driver.ts';
import { emit } from '../events.ts';
import { commitMarkOf } from '../names.ts';
import { mergedTasksOf, planTip } from '../plan-branch.ts';
import { isPresent } from '../projects.ts';
import { removeHoldoutCopies } from '../rooted.ts';
import { isMergedOrLeftOut, isUnderWay } from '../states.ts';
import { cancelLeftOut, leftOutOf } from './left-out.ts';
import { tickUsersLists } from './ticks.ts';

export function isReadyToLand(planId: string): boolean {
  return isUnderWay(getPlan(planId)) && tasksOfPlan(planId).every(isMergedOrLeftOut);
}

/** Marks a plan delivered if it is ready to land and every base holds its merged tasks, however they got there. */
export async function markDeliveredIfLanded(plan: Plan, observer: FlowObserver = {}): Promise<boolean> {
  if (!isReadyToLand(plan.id)) return false;

  const holders = new Map<PlanBranch, string>();
  for (const branch of branchesOf(plan.id)) {
    const commit = await commitHolding(branch);
    if (commit === null) return false;
    holders.set(branch, commit);
  }

  for (const [branch, commit] of holders) reportWarnings(observer, await tickUsersLists(branch, commit));

  const isDelivered = transaction(() => {
    if (!isReadyToLand(plan.id)) return false;

    updatePlan(plan.id, { state: 'delivered' });
    cancelLeftOut(plan.id);
    const leftOut = leftOutOf(plan.id).map(({ id }) => id);
    for (const [branch, commit] of holders) {
      updateBranch(branch, { problem: null, pullRequest: null });
      const fields = { commit_sha: commit, target_branch: branch.base, left_out: leftOut };
      if (mergedTasksOf(branch).length > 0) emit('plan:delivered', { plan, projectId: branch.projectId }, fields);
    }
    return true;
  });

  if (!isDelivered) return false;

  removeHoldoutCopies(plan.id);
  for (const { projectId, name, base, pullRequest } of holders.keys()) {
    const { root } = getProject(projectId);
    const isUnneeded = pullRequest === null && (await isAncestor(root, `refs/heads/${name}`, `refs/heads/${base}`));
    if (isUnneeded) await tryDeleteBranch(root, name);
  }
  return true;
}

/** The tip of the base, or of its upstream after a pull request, if that holds the plan's branch and every task. */
export async function commitHolding(branch: PlanBranch): Promise<string | null> {
  const project = getProject(branch.projectId);
  if (!isPresent(project)) return null;

  const { root } = project;
  const tip = await planTip(branch);
  // Somebody may have moved the plan's branch back.
  for (const task of branch.pullRequest === null ? mergedTasksOf(branch) : []) {
    if (!(await holdsTask(root, tip, task))) return null;
  }

  for (const candidate of [await tipOf(root, branch.base), await upstreamTipOf(root, branch.base)]) {
    if (candidate !== null && (await holdsWorkOf(root, candidate, tip))) return candidate;
  }
  return null;
}

/**
 * Whether `tip` has the task's work. After a rebase or a filter, only the commit messages show that. A task that merely
 * merged the base, and so has a `startPoint`, has no work of its own to look for.
 */
async function holdsTask(root: string, tip: string, task: PlanTask): Promise<boolean> {
  const { mergeCommit, startPoint } = task.progress;
  if (mergeCommit === null || mergeCommit === tip || (await isAncestor(root, mergeCommit, tip))) return true;
  return startPoint !== null || (await anyMessageContains(root, tip, commitMarkOf(task)));
}
