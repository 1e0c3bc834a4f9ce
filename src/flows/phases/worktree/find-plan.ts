import { hasBranch } from '../../../git/branch.ts';
import { phaseDirName } from '../drafts.ts';
import { requirePlan } from '../phase.ts';
import { findPlan, type PhasePlan, stepKind } from '../plan-files.ts';
import { isCompletedIn } from '../revision.ts';
import { isOpen, keptPlanRoot, type PhaseWorktree, phaseWorktree, readRecord } from './record.ts';

/** The plan with its progress: in its worktree, as a complete phase left it, or else in the user's work tree `root`. */
export async function currentPlan(root: string, name: string): Promise<PhasePlan> {
  const place = phaseWorktree(root, phaseDirName(root, name));
  if (isOpen(place)) return requirePlan(place.tree, place.dir);
  return (await unmergedPlan(place)) ?? requirePlan(root, name);
}

/** The plan of a complete phase, until the user's checkout has that progress too, or its branch is deleted. */
export async function unmergedPlan({ root, dir, tree }: PhaseWorktree): Promise<PhasePlan | undefined> {
  const record = readRecord(tree);
  const kept = record?.stage === 'complete' ? findPlan(keptPlanRoot(tree), dir) : undefined;
  if (record === undefined || kept === undefined || !(await hasBranch(root, record.branch))) return undefined;

  const users = findPlan(root, dir);
  const isMerged = kept.steps.every((step) => stepKind(step) !== 'completed' || isCompletedIn(users, step));
  return isMerged ? undefined : { ...kept, root };
}
