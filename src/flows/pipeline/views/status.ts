import { branchesOf, getPlan, type Plan, plansOf } from '../../../ledger/pipeline/plans.ts';
import { findProject, getProject, type PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { recoverAbandonedRuns } from '../../../runs/abandoned.ts';
import { pick } from '../../../system/collections.ts';
import { markDeliveredIfLanded } from '../landing/delivery.ts';
import { leftOutOf } from '../landing/left-out.ts';
import { landingRecordOf } from '../landing/options.ts';
import { isScheduled } from '../scheduler-lock.ts';
import { awaitsApproval, hasEnded, hasEndedUnmerged, isLeftOut, isUnderWay, kindOf } from '../states.ts';

type DeliveryStatus = 'not_scheduled' | 'in_progress' | 'pending_review' | 'partial' | 'delivered';

export type PlanTaskSummary = ReturnType<typeof summarizeTask>;
export type PlanSummary = ReturnType<typeof summarizePlan>;

export interface PipelineStatus {
  /** That of the least advanced plan. */
  deliveryStatus: DeliveryStatus;
  tasks: PlanTaskSummary[];
  plans: PlanSummary[];
  /** Null when no scheduler is running. */
  schedulerPid: number | null;
}

const LEAST_ADVANCED_FIRST: DeliveryStatus[] = ['in_progress', 'pending_review', 'partial', 'delivered'];

export async function pipelineStatus(
  project: PipelineProject,
  { plan, all = false }: { plan?: Plan | undefined; all?: boolean | undefined } = {},
): Promise<PipelineStatus> {
  await refreshPlans(plansOf(project.id));
  return statusOfPlans(project.id, plan ? [getPlan(plan.id)] : all ? plansOf(project.id) : currentPlans(project.id));
}

/** Brings the ledger up to date before plans are shown: a runner may have died, or a pull request been merged. */
export async function refreshPlans(plans: Plan[]): Promise<void> {
  await recoverAbandonedRuns();
  for (const plan of plans) if (plan.state === 'open') await markDeliveredIfLanded(plan);
}

/** The plans under way, else the latest that has been scheduled. */
export function currentPlans(projectId: string): Plan[] {
  const scheduled = plansOf(projectId).filter(({ id }) => branchesOf(id).length > 0);
  const underWay = scheduled.filter((plan) => isUnderWay(plan) && deliveryStatusOf(plan) !== 'partial');
  return underWay.length > 0 ? underWay : scheduled.slice(-1);
}

export function statusOfPlans(projectId: string, plans: Plan[]): PipelineStatus {
  const summaries = plans.map(summarizePlan);
  const statuses = summaries.map(({ deliveryStatus }) => deliveryStatus);
  const pid = findProject(projectId)?.schedulerPid ?? null;

  return {
    deliveryStatus: LEAST_ADVANCED_FIRST.find((status) => statuses.includes(status)) ?? 'not_scheduled',
    tasks: plans.flatMap(({ id }) => tasksOfPlan(id)).map(summarizeTask),
    plans: summaries,
    schedulerPid: pid !== null && isScheduled(projectId) ? pid : null,
  };
}

export function summarizeTask(task: PlanTask) {
  const { id, taskId, title, status, version, progress, planId, projectId, dependsOn } = task;
  return { id, taskId, title, status, version, reason: progress.reason, planId, projectId, dependsOn };
}

export function summarizePlan(plan: Plan) {
  const { id, title, state, projectId } = plan;
  const branches = branchesOf(id).map((branch) => ({
    project: getProject(branch.projectId).name,
    ...pick(branch, 'name', 'base', 'problem', 'pullRequest'),
    pullRequestUrl: landingRecordOf(branch).url ?? null,
  }));
  const leftOut = leftOutOf(id).map(({ taskId }) => taskId);
  return { id, title, state, projectId, deliveryStatus: deliveryStatusOf(plan), branches, leftOut };
}

export function deliveryStatusOf({ id, state }: Plan): DeliveryStatus {
  const tasks = tasksOfPlan(id);
  if (tasks.length === 0) return 'not_scheduled';
  if (state === 'delivered') return 'delivered';

  const stranded = strandedTasks(tasks);
  const live = tasks.filter((task) => !hasEnded(task) && !stranded.has(task.id));
  const holdsItUp = (task: PlanTask) => (hasEndedUnmerged(task) || stranded.has(task.id)) && !isLeftOut(task);
  if (state === 'closed' || (live.length === 0 && tasks.some(holdsItUp))) return 'partial';

  const isMoving = (task: PlanTask) => task.status === 'ready' || ['active', 'transient'].includes(kindOf(task));
  const awaitsPullRequest = branchesOf(id).some(({ pullRequest }) => pullRequest !== null);
  return awaitsPullRequest || (live.some(awaitsApproval) && !live.some(isMoving)) ? 'pending_review' : 'in_progress';
}

/** Maps each task that waits, even indirectly, for one that ended unmerged to that one. `tasks` are in dependency order. */
export function strandedTasks(tasks: PlanTask[]): Map<string, PlanTask> {
  const causes = new Map<string, PlanTask>();
  const stranded = new Map<string, PlanTask>();

  for (const task of tasks) {
    const cause = hasEndedUnmerged(task) ? task : task.dependsOn.map((id) => causes.get(id)).find(Boolean);
    if (cause !== undefined) causes.set(task.id, cause);
    if (cause !== undefined && cause !== task) stranded.set(task.id, cause);
  }
  return stranded;
}
