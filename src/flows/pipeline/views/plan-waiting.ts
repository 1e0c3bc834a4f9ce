import { branchesOf, type Plan, type PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { unlessAgentctlError } from '../../../system/errors.ts';
import { listSome, plural } from '../../../system/text.ts';
import { budgetArguments } from '../../runtime/budget.ts';
import type { Waiting } from '../../runtime/waiting.ts';
import { capacityOf, dueMoves } from '../advance.ts';
import { budgetStopOf } from '../budget.ts';
import { isReadyToLand } from '../landing/delivery.ts';
import { configOf, isPresent } from '../projects.ts';
import { isScheduled } from '../scheduler-lock.ts';
import { isActive, isMerged, isUnderWay, kindOf } from '../states.ts';
import { deliveryStatusOf } from './status.ts';

/* Why a whole plan stands still although none of its tasks asks for a decision. */

export type IdleState = 'partial' | 'budget' | 'capacity' | 'scheduler';
export type IdlePlan = Omit<Waiting<IdleState>, 'version'> & { projectId: string };

/** Worked out from the ledger and the scheduler's lock, so it is right however the scheduler ended. */
export function whyIdle(plan: Plan): IdlePlan | null {
  if (!isUnderWay(plan)) return null;

  const tasks = tasksOfPlan(plan.id);
  if (deliveryStatusOf(plan) === 'partial') return partial(plan, tasks);

  const branches = branchesOf(plan.id);
  const isUnattended = ({ projectId }: PlanBranch) => isPresent(getProject(projectId)) && !isScheduled(projectId);
  const unattended = branches.filter(isUnattended).find(({ projectId }) => hasWorkIn(projectId, tasks));
  if (unattended !== undefined) return withoutScheduler(unattended.projectId, tasks);

  const isLandingDue =
    isReadyToLand(plan.id) && branches.every(({ problem, pullRequest }) => problem === null && pullRequest === null);
  if (isScheduled(plan.projectId) || !(isLandingDue || plan.state === 'landing')) return null;
  const reason = 'Its tasks are merged, but no scheduler is at work to land it.';
  return { state: 'scheduler', projectId: plan.projectId, reason, next: 'agentctl pipeline run' };
}

function partial({ id, projectId }: Plan, tasks: PlanTask[]): IdlePlan {
  const unmerged = tasks.filter((task) => !isMerged(task)).map(({ taskId }) => taskId);
  const merged = tasks.length - unmerged.length;
  return {
    state: 'partial',
    projectId,
    reason: `It has merged ${merged} of ${plural(tasks.length, 'task')}, and cannot go on with ${listSome(unmerged)}.`,
    next: `agentctl pipeline ${merged > 0 ? 'land' : 'close'} ${id}`,
  };
}

function hasWorkIn(projectId: string, tasks: PlanTask[]): boolean {
  const own = tasks.filter((task) => task.projectId === projectId);
  if (own.some((task) => task.status === 'ready' || ['active', 'transient'].includes(kindOf(task)))) return true;

  const config = configIfValid(projectId);
  if (config === undefined) return own.some(({ status }) => status === 'backlog');
  return dueMoves(projectId, config).some(({ task }) => own.some(({ id }) => id === task.id));
}

/** A broken configuration must not hide what other projects wait for. Starting the scheduler reports it. */
function configIfValid(projectId: string) {
  return unlessAgentctlError(() => configOf(getProject(projectId)));
}

function withoutScheduler(projectId: string, tasks: PlanTask[]): IdlePlan {
  const run = 'agentctl pipeline run';
  const budget = budgetStopOf(projectId);
  if (budget !== null) {
    const next = [run, ...budgetArguments(budget.raised)].join(' ');
    return { state: 'budget', projectId, reason: `It has stopped at its budget: ${budget.reached}`, next };
  }
  const config = configIfValid(projectId);
  if (config && capacityOf(projectId, config).max === 0) {
    const next = `agentctl pipeline capacity ${config.pipeline.concurrency === 0 ? 1 : '--reset'} && ${run}`;
    return { state: 'capacity', projectId, reason: "The project's capacity is 0, so no task may start.", next };
  }

  const reason = tasks.some(isActive)
    ? 'Its scheduler has ended in the middle of a task. No work is lost.'
    : 'Its tasks can start, but no scheduler is at work.';
  return { state: 'scheduler', projectId, reason, next: run };
}
