import { createRef, currentBranch, hasBranch, moveForward, tipOf } from '../../git/branch.ts';
import { isAncestor } from '../../git/history.ts';
import { fastForward } from '../../git/merge.ts';
import { requireMovable } from '../../git/operation.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import { workTreeWithBranch } from '../../git/worktrees.ts';
import type { PlanBranch } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { withExclusiveTree } from '../../runs/queue.ts';
import { refusal } from '../../system/errors.ts';

export function mergedTasksOf({ planId, projectId }: Pick<PlanBranch, 'planId' | 'projectId'>): PlanTask[] {
  return tasksOfPlan(planId).filter((task) => task.projectId === projectId && task.status === 'merged');
}

/** Git cannot have both `agentctl` and `agentctl/…` as branches. Then the name begins with `agentctl-2/`, or the next one. */
export async function withFreePrefix(root: string, name: string): Promise<string> {
  const slash = name.indexOf('/');
  let prefix = name.slice(0, slash);
  for (let number = 2; await hasBranch(root, prefix); number++) prefix = `agentctl-${number}`;
  return prefix + name.slice(slash);
}

export async function baseTip({ projectId, base }: PlanBranch): Promise<string> {
  const tip = await tipOf(getProject(projectId).root, base);
  if (tip !== null) return tip;
  throw refusal('BASE_NOT_FOUND', `The plan's base branch, ${base}, is gone.`, 'Create it again, or close the plan.');
}

/** The plan's branch is made when it is first needed, and again, at its last merge, if somebody has deleted it. */
export async function planTip(branch: PlanBranch): Promise<string> {
  const { root } = getProject(branch.projectId);
  const tip = await tipOf(root, branch.name);
  if (tip !== null) return tip;

  const merged = mergedTasksOf(branch).sort((one, other) => one.updatedAt.localeCompare(other.updatedAt));
  const last = merged.at(-1);
  await createRef(root, `refs/heads/${branch.name}`, last?.progress.mergeCommit ?? (await baseTip(branch)));
  return planTip(branch);
}

/** A plan's branch with nothing of its own follows the base. Any other is merged with it when it lands. */
export async function followBase(branch: PlanBranch, base: string, options: SupervisedGit): Promise<void> {
  const tip = await planTip(branch);
  if (tip !== base && (await isAncestor(options.cwd, tip, base))) await fastForwardBranch(branch.name, base, options);
}

interface FastForwardOptions {
  from?: string;
  code?: string;
  /** Wraps git's own step, while the work tree is held. */
  around?: (tree: string, step: () => Promise<string | null>) => Promise<string | null>;
}

/**
 * Moves a branch forward, with the files of a work tree that has it checked out. With `from`, only if it is still at that
 * commit. `code` is for the refusal during a git operation. Returns why it was not moved, or null.
 */
export async function fastForwardBranch(
  branch: string,
  commit: string,
  git: SupervisedGit,
  { from, code, around = (_, step) => step() }: FastForwardOptions = {},
): Promise<string | null> {
  const move = async (tree: string | undefined) => {
    if (tree !== undefined && (await currentBranch(tree)) !== branch) return 'it was just left.';
    if (from !== undefined && (await tipOf(git.cwd, branch)) !== from) return 'it keeps moving.';
    return tree === undefined
      ? moveForward(branch, commit, git)
      : around(tree, () => fastForward(commit, { ...git, cwd: tree }));
  };
  const [tree, failure] = await whileMovable(git.cwd, branch, async (tree) => [tree, await move(tree)], code);

  // A hook can fail once the branch has moved. Only where the branch is counts.
  if (await isAncestor(git.cwd, commit, `refs/heads/${branch}`)) return null;
  return `${branch} was not moved${tree === undefined ? '' : `, and nothing has changed in ${tree}`}: ${failure}`;
}

/** Calls `move` with the work tree that has the branch checked out, if any, while no run or git operation is using it. */
export async function whileMovable<Value>(
  cwd: string,
  branch: string,
  move: (tree: string | undefined) => Promise<Value>,
  code?: string,
): Promise<Value> {
  const tree = await workTreeWithBranch(cwd, branch);
  const checkAndMove = async () => {
    await requireMovable(cwd, branch, code);
    return move(tree);
  };
  return tree === undefined ? checkAndMove() : withExclusiveTree(tree, checkAndMove);
}
