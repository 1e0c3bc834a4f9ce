import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { getPlanTask, recordTerms, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { usageError } from '../../../system/errors.ts';
import { intervene } from '../actions/intervene.ts';
import { personAtTerminal } from '../actor.ts';
import { labelOf } from '../names.ts';
import { isDead } from '../states.ts';
import type { NewTask } from './schedule.ts';

/** Whether this is a corrected contract for a task that ended unmerged. */
export function amends({ taskId, projectId, spec }: NewTask, task: PlanTask): boolean {
  const isNamesake = task.taskId === taskId && task.projectId === projectId && task.spec.phaseId === spec.phaseId;
  return isNamesake && isDead(task) && task.spec.source !== spec.source;
}

/** A retry on new terms. The task keeps its id, so its dependants wait for it as before. */
export function amend(task: PlanTask, { title, spec }: NewTask, dependsOn: string[]): PlanTask {
  // Tasks stay behind whatever they wait for, which also rules out a cycle.
  const order = tasksOfPlan(task.planId).map(({ id }) => id);
  const later = dependsOn
    .map(getPlanTask)
    .find(({ id, status }) => status !== 'merged' && order.indexOf(id) >= order.indexOf(task.id));
  if (later !== undefined)
    throw usageError(
      'DEPENDENCY_UNKNOWN',
      `${labelOf(task)} cannot come to depend on ${labelOf(later)}, which was scheduled after it and is not merged.`,
      'Take that out of `depends_on`, or add this contract again once that task is merged.',
    );

  recordTerms(task.id, { title, spec, dependsOn });
  return intervene(task, { action: 'retry', force: true }, personAtTerminal('Its contract was corrected.'));
}
