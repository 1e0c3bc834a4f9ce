import { currentBranch, hasBranch } from '../../../git/branch.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { transaction } from '../../../ledger/database.ts';
import {
  branchesOf,
  getPlan,
  insertBranch,
  insertPlan,
  type Plan,
  type PlanBranch,
  updateBranch,
  updatePlan,
} from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import {
  getPlanTask,
  insertPlanTask,
  NO_PROGRESS,
  type PlanTask,
  type Progress,
  redefinePlanTask,
  type TaskSpec,
  tasksNamed,
  tasksOfPlan,
} from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { AUTOMATIC_REASONS } from '../../../runs/notes/notes.ts';
import { groupBy, unique } from '../../../system/collections.ts';
import { usageError, type Warning, warningsFrom } from '../../../system/errors.ts';
import { newId } from '../../../system/id.ts';
import { listSome, oneLine } from '../../../system/text.ts';
import { recordAction } from '../actions/intervene.ts';
import { personAtTerminal } from '../actions/rules.ts';
import { requireAgent, workerNamesFor } from '../contracts.ts';
import { emit } from '../events.ts';
import { unendedTaskOfSameName } from '../find.ts';
import { move } from '../move.ts';
import { labelOf, planBranchName } from '../names.ts';
import { withFreePrefix } from '../plan-branch.ts';
import { configOf } from '../projects.ts';
import { hasEnded, hasEndedUnmerged, isMerged, refuseUnlessOpen } from '../states.ts';
import { describeCycle, overlapsOf, wavesOf } from './graph.ts';

export interface NewTask {
  projectId: string;
  taskId: string;
  title: string;
  /** Each a `task_id` of the plan, or a task's id. */
  dependsOn: string[];
  spec: TaskSpec;
}

export interface ScheduledTasks {
  plan: Plan;
  /** One for each that was asked for, whether it is new or was there already. */
  tasks: PlanTask[];
  warnings: Warning[];
}

interface ScheduleOptions {
  /** By project id, the branch on which a new branch of the plan is to land. */
  bases?: Record<string, string | undefined>;
  /** Runs in the transaction that stores the tasks. */
  inTransaction?: (tasks: PlanTask[]) => void;
}

/** A plan that is not stored yet. `schedule` stores it with its first tasks. */
export function newPlan(fields: Pick<Plan, 'projectId' | 'title' | 'origin'>): Omit<Plan, 'createdAt'> {
  return { ...fields, id: newId(), title: oneLine(fields.title, 200), state: 'draft' };
}

/** Adds tasks to a plan, all or none, and opens it. Repeating it adds nothing. A task that `amends` another replaces it. */
export async function schedule(
  target: Plan | Omit<Plan, 'createdAt'>,
  wanted: NewTask[],
  { bases = {}, inTransaction }: ScheduleOptions = {},
): Promise<ScheduledTasks> {
  const newBranches: Pick<PlanBranch, 'projectId' | 'base' | 'name'>[] = [];
  for (const [id, tasks] of groupBy(wanted, ({ projectId }) => projectId)) {
    // Finding out after the work that nobody can review it would be too late.
    const config = configOf(getProject(id));
    for (const worker of workerNamesFor(tasks, config)) requireAgent(config, worker);
    if (branchesOf(target.id).some(({ projectId }) => projectId === id)) continue;

    const base = await baseIn(id, bases[id]);
    newBranches.push({ projectId: id, base, name: await withFreePrefix(getProject(id).root, planBranchName(target)) });
  }

  return transaction(() => {
    const plan = 'createdAt' in target ? getPlan(target.id) : insertPlan(target);
    const existing = new Map(tasksOfPlan(plan.id).map((task) => [task.taskId, task]));
    const fresh = inDependencyOrder(wanted).filter((task) => isNew(task, existing.get(task.taskId)));
    if (fresh.length > 0) refuseUnlessOpen(plan);

    for (const branch of newBranches) {
      if (!branchesOf(plan.id).some(({ projectId }) => projectId === branch.projectId))
        insertBranch({ planId: plan.id, ...branch });
    }
    if (fresh.length > 0) reopen(plan);
    for (const task of fresh) {
      const [sameName, dependsOn] = [existing.get(task.taskId), dependencyIdsOf(task, existing)];
      existing.set(task.taskId, sameName ? amend(sameName, task, dependsOn) : addTask(plan, task, dependsOn));
    }

    const tasks = wanted.flatMap(({ taskId }) => existing.get(taskId) ?? []);
    inTransaction?.(tasks);
    return { plan: getPlan(plan.id), tasks, warnings: warningsAbout(fresh, [...existing.values()]) };
  });
}

/** Stores a task as ready, or as blocked if a dependency is not merged yet. */
function addTask(plan: Plan, task: NewTask, dependsOn: string[]): PlanTask {
  const ready = move(createTask(plan, { ...task, dependsOn }, 'backlog'), 'ready');
  const isMet = dependsOn.map(getPlanTask).every(isMerged);
  return isMet ? ready : move(ready, 'blocked', { blocker: 'dependencies' });
}

/** Whether this is a corrected contract for a task that ended unmerged. */
export function amends({ taskId, projectId, spec }: NewTask, task: PlanTask): boolean {
  const hasSameName = task.taskId === taskId && task.projectId === projectId && task.spec.phaseId === spec.phaseId;
  return hasSameName && hasEndedUnmerged(task) && task.spec.source !== spec.source;
}

/** Retries the task with its corrected contract. The task keeps its id, so its dependants wait for it as before. */
function amend(task: PlanTask, { title, spec }: NewTask, dependsOn: string[]): PlanTask {
  // A plan's tasks must stay in the order of their dependencies, which also rules out a cycle.
  const order = tasksOfPlan(task.planId).map(({ id }) => id);
  const isLater = (other: PlanTask) => !isMerged(other) && order.indexOf(other.id) >= order.indexOf(task.id);
  const later = dependsOn.map(getPlanTask).find(isLater);
  if (later !== undefined) {
    const cause = `${labelOf(task)} cannot come to depend on ${labelOf(later)}, which was scheduled after it and is not merged.`;
    const hint = 'Take that out of `depends_on`, or add this contract again once that task is merged.';
    throw usageError('DEPENDENCY_UNKNOWN', cause, hint);
  }

  redefinePlanTask(task.id, { title, spec, dependsOn });
  return recordAction(task, { action: 'retry', force: true }, personAtTerminal(AUTOMATIC_REASONS.corrected));
}

export function createTask(plan: Plan, task: NewTask, status: PlanTask['status'], progress: Partial<Progress> = {}) {
  const start = { ...NO_PROGRESS, roundFrom: lastSequence(), stageFrom: lastSequence(), ...progress };
  const created = insertPlanTask({ ...task, id: newId(), planId: plan.id, status, progress: start });
  emit('task:created', { task: created });
  return created;
}

/** New tasks make the pull request's description out of date, and the reason why the plan could not land too. */
function reopen(plan: Plan): void {
  updatePlan(plan.id, { state: 'open' });
  for (const branch of branchesOf(plan.id)) updateBranch(branch, { pullRequest: null, problem: null });
}

function inDependencyOrder(tasks: NewTask[]): NewTask[] {
  const byName = new Map<string, NewTask>();
  for (const task of tasks) {
    if (byName.has(task.taskId)) {
      const hint = 'Add only one, or rename one.';
      throw usageError('TASK_DUPLICATE', `Two tasks have the task_id "${task.taskId}".`, hint);
    }
    byName.set(task.taskId, task);
  }

  const { waves, cycle } = wavesOf(tasks);
  if (cycle === null) return waves.flat().flatMap((name) => byName.get(name) ?? []);
  throw usageError('DEPENDENCY_CYCLE', describeCycle(cycle), 'Take one of them out of `depends_on`.');
}

function isNew(task: NewTask, sameName: PlanTask | undefined): boolean {
  if (sameName?.spec.source === task.spec.source) return false;
  if (sameName !== undefined && amends(task, sameName)) return true;

  const duplicate = sameName ?? unendedTaskOfSameName(task);
  if (duplicate === undefined) return true;

  throw usageError(
    'TASK_DUPLICATE',
    `"${task.taskId}" is already scheduled, with other content or in another plan, as ${labelOf(duplicate)}.`,
    `Give new work a task_id of its own.${duplicate.status === 'merged' ? '' : ` To replace that task's contract, first: agentctl pipeline cancel ${duplicate.id}`}`,
  );
}

function dependencyIdsOf({ taskId, projectId, dependsOn }: NewTask, plan: Map<string, PlanTask>): string[] {
  const delivered = (name: string) =>
    tasksNamed(projectId, name).find((task) => isMerged(task) && getPlan(task.planId).state === 'delivered');

  return unique(dependsOn).map((name) => {
    const task = plan.get(name) ?? [...plan.values()].find(({ id }) => id === name) ?? delivered(name);
    if (task !== undefined) return task.id;

    const message = `"${taskId}" depends on "${oneLine(name)}", which is no task of this plan.`;
    const hint = 'Correct `depends_on`, or add that task in the same command.';
    throw usageError('DEPENDENCY_UNKNOWN', message, hint);
  });
}

async function baseIn(projectId: string, asked: string | undefined): Promise<string> {
  const project = getProject(projectId);
  const base = asked ?? configOf(project).pipeline.base ?? (await currentBranch(project.root));
  if (base !== null && (await hasBranch(project.root, base))) return base;
  if (base === null) await requireIdleTree(project.root);

  const cause = base === null ? 'is on no branch' : `has no commit on a branch "${oneLine(base)}"`;
  const hint = 'Make a commit, check a branch out, or name one in `pipeline.base`.';
  throw usageError('BASE_NOT_FOUND', `${project.root} ${cause}, so the plan has nowhere to start or land.`, hint);
}

function warningsAbout(fresh: NewTask[], all: PlanTask[]): Warning[] {
  const names = new Map(all.map(({ id, taskId }) => [id, taskId]));
  // A list has said itself which of its tasks may run together, and gives them no scope.
  const isOrderedByList = ({ spec }: PlanTask) => spec.taskList !== undefined && spec.scope.join() === '**';
  const nodes = all
    .filter((task) => !hasEnded(task) && !isOrderedByList(task))
    .map((task) => ({ ...task, ...task.spec, taskId: task.id }));

  const pairs =
    fresh.length === 0 ? [] : overlapsOf(nodes).map((pair) => pair.map((id) => names.get(id)).join(' and '));
  const unchecked = fresh.filter(({ spec }) => spec.checks.length === 0).map(({ taskId }) => taskId);
  return warningsFrom({
    SCOPES_OVERLAP:
      pairs.length > 0 &&
      `These may run at once in overlapping scopes, and so may conflict: ${listSome(pairs)}. \`depends_on\` orders them.`,
    NO_CHECKS:
      unchecked.length > 0 && `Only a review will speak for these, which have no checks: ${listSome(unchecked)}.`,
  });
}
