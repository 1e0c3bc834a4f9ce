import { branchesOf, getPlan, updateBranch } from '../../../ledger/pipeline/plans.ts';
import { type PlanTask, recordTaskProgress, tasksNamed, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { move } from '../move.ts';
import { hasEnded, isLeftOut, isMerged } from '../states.ts';

/* The tasks that a person has decided to land a plan without. Their branches and worktrees stay as they are. */

export const leftOutOf = (planId: string): PlanTask[] => tasksOfPlan(planId).filter(isLeftOut);

export function markLeftOut({ id, progress }: PlanTask, value: boolean): void {
  recordTaskProgress(id, { ...progress, isLeftOut: value });
}

/** For when one of them is taken up again. The plan then waits for all its tasks, as it did before. */
export function withdrawPartialLanding(planId: string): void {
  for (const task of leftOutOf(planId)) markLeftOut(task, false);
  for (const branch of branchesOf(planId)) updateBranch(branch, { problem: null, pullRequest: null });
}

/** Once the plan has landed, the tasks that still wait can never start, and must not keep their names from a later plan. */
export function cancelLeftOut(planId: string): void {
  for (const task of leftOutOf(planId).filter((one) => !hasEnded(one)))
    move(task, 'cancelled', { reason: 'The plan landed without it.' });
}

/** Whether this very contract has landed, with a plan that left other tasks out. */
export function hasLandedInPart({ projectId, taskId, spec }: Pick<PlanTask, 'projectId' | 'taskId' | 'spec'>): boolean {
  return tasksNamed(projectId, taskId)
    .filter((task) => isMerged(task) && task.spec.source === spec.source)
    .some(({ planId }) => getPlan(planId).state === 'delivered' && leftOutOf(planId).length > 0);
}
