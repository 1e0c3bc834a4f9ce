import { currentBranch, hasBranch, switchTo } from '../../git/branch.ts';
import { committedFile } from '../../git/commit.ts';
import { isAncestor } from '../../git/history.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import { withExclusiveTree } from '../../runs/queue.ts';
import { refusal } from '../../system/errors.ts';
import { relativePath } from '../../system/paths.ts';
import { listSome } from '../../system/text.ts';
import { originOf } from '../../system/worktree-folders.ts';
import { onBranch } from '../runtime/commit.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { branchOf, requirePlan } from './phase.ts';
import { findPlan, type PhasePlan, parsePlan, stepKind } from './plan-files.ts';
import { sameStepIn } from './revision.ts';
import { refuseRewrittenBase } from './rewritten-history.ts';
import { checkoutOf, isPhaseWorktree } from './worktree/record.ts';

export async function enterBranch(name: string, git: SupervisedGit, observer: FlowObserver): Promise<void> {
  const root = git.cwd;
  const branch = await branchToEnter(root, name);
  if ((await currentBranch(root)) !== branch) {
    await refuseOldBranch(root, name, branch);
    await withExclusiveTree(root, () => switchTo(branch, git));
    observer.onMessage?.(`Switched to the branch ${branch}.`);
  }
}

export async function branchToEnter(root: string, name: string): Promise<string> {
  // A plan that was first committed on its own branch cannot be seen from any other.
  const isOnlyOnBranch = findPlan(root, name) === undefined && (await hasBranch(root, branchOf({ phase: name })));
  return branchOf(isOnlyOnBranch ? { phase: name } : requirePlan(root, name));
}

export async function refuseOldBranch(root: string, name: string, branch: string): Promise<void> {
  await refuseStaleBranch(findPlan(root, name), branch);
  await refuseRewrittenBase(root, branch);
}

/** For each commit: somebody may have begun a git operation since the phase started, or switched branches. */
export function onPhaseBranch<Value>(plan: PhasePlan, work: () => Promise<Value>): Promise<Value> {
  const message = `The work tree has left ${branchOf(plan)}, so the step was not committed.`;
  const hasLeft = () => refusal('BRANCH_CHANGED', message, 'Repeat the command, which switches back.');
  return onBranch(plan.root, branchOf(plan), hasLeft, async () => {
    // The user's hooks and settings count, whatever a worker has done to the worktree's.
    if (isPhaseWorktree(plan.root)) await checkoutOf({ root: originOf(plan.root), tree: plan.root }).restoreSettings();
    return work();
  });
}

export async function committedPlan({ root, dir, indexFile }: PhasePlan, ref: string): Promise<PhasePlan | undefined> {
  const bytes = await committedFile(root, ref, relativePath(root, indexFile));
  return bytes && parsePlan(root, dir, bytes);
}

/** An old branch of the same name would call the phase complete without ever seeing the steps that were added here. */
async function refuseStaleBranch(plan: PhasePlan | undefined, branch: string): Promise<void> {
  if (plan === undefined || (await isAncestor(plan.root, `refs/heads/${branch}`, 'HEAD'))) return;

  const onTheBranch = await committedPlan(plan, `refs/heads/${branch}`);
  if (onTheBranch === undefined) return;

  const added = plan.steps.filter((step) => stepKind(step) === 'pending' && !sameStepIn(onTheBranch, step));
  if (added.length === 0) return;

  const message = `The branch ${branch} has a plan that lacks step ${listSome(added.map(({ step }) => String(step)))}.`;
  const hint = 'Merge this branch into it, or rename or delete it if its work has landed, and repeat the command.';
  throw refusal('BRANCH_STALE', message, hint);
}
