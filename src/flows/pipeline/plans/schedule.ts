import { currentBranch, hasBranch } from '../../../git/branch.ts';
import { requireIdleTree } from '../../../git/require-idle.ts';
import { transaction } from '../../../ledger/database.ts';
import {
  branchesOf,
  getPlan,
  insertBranch,
  insertPlan,
  type Plan,
  updateBranch,
  updatePlan,
} from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { NO_PROGRESS, type PlanTask, type Progress, type TaskSpec } from '../../../ledger/pipeline/task.ts';
import { getPlanTask, insertPlanTask, tasksNamed, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { type Notice, noticesFrom, usageError } from '../../../system/errors.ts';
import { newId } from '../../../system/id.ts';
import { listSome, oneLine } from '../../../system/text.ts';
import { requireAgent } from '../agent.ts';
import { emit } from '../events.ts';
import { liveNamesakeOf } from '../find.ts';
import { move } from '../move.ts';
import { labelOf, planBranchName } from '../names.ts';
import { configOf } from '../projects.ts';
import { kindOf, refuseUnlessOpen } from '../states.ts';
import { amend, amends } from './amend.ts';
import { overlapsOf, wavesOf } from './graph.ts';

export interface NewTask {
  projectId: string;
  taskId: string;
  title: string;
  /** Each a `task_id` of the plan, or a task's id. */
  dependsOn: string[];
  spec: TaskSpec;
}

export interface Scheduled {
  plan: Plan;
  /** One for each that was asked for, whether it is new or was there already. */
  tasks: PlanTask[];
  warnings: Notice[];
}

/** A plan that is stored when its first tasks are. */
export function newPlan(fields: Pick<Plan, 'projectId' | 'title' | 'origin'>): Omit<Plan, 'createdAt'> {
  return { ...fields, id: newId(), title: oneLine(fields.title, 200), state: 'draft' };
}

/**
 * Adds tasks to a plan, all or none, and opens it. Repeating it adds nothing, and one that `amends` a task takes its
 * place. `bases` names, by project, where a new branch of the plan is to land. `alongside` runs in the same transaction.
 */
export async function schedule(
  target: Plan | Omit<Plan, 'createdAt'>,
  wanted: NewTask[],
  {
    bases = {},
    alongside,
  }: { bases?: Record<string, string | undefined>; alongside?: (tasks: PlanTask[]) => void } = {},
): Promise<Scheduled> {
  const projectIds = [...new Set(wanted.map(({ projectId }) => projectId))];
  const newBases = new Map<string, string>();
  for (const id of projectIds) {
    refuseUnknownWorkers(id, wanted);
    if (!branchesOf(target.id).some(({ projectId }) => projectId === id)) newBases.set(id, await baseIn(id, bases[id]));
  }

  return transaction(() => {
    const plan = 'createdAt' in target ? getPlan(target.id) : insertPlan(target);
    const existing = new Map(tasksOfPlan(plan.id).map((task) => [task.taskId, task]));
    const fresh = inOrder(wanted).filter((task) => isNew(task, existing.get(task.taskId)));
    if (fresh.length > 0) refuseUnlessOpen(plan);

    for (const [projectId, base] of newBases) {
      if (!branchesOf(plan.id).some((branch) => branch.projectId === projectId))
        insertBranch({ planId: plan.id, projectId, base, name: planBranchName(plan) });
    }
    if (fresh.length > 0) reopen(plan);
    for (const task of fresh) {
      const [namesake, dependsOn] = [existing.get(task.taskId), dependenciesOf(task, existing)];
      existing.set(task.taskId, namesake ? amend(namesake, task, dependsOn) : enlist(plan, task, dependsOn));
    }

    const tasks = wanted.flatMap(({ taskId }) => existing.get(taskId) ?? []);
    alongside?.(tasks);
    return { plan: getPlan(plan.id), tasks, warnings: warningsAbout(fresh, [...existing.values()]) };
  });
}

/** Stores a task that waits for nothing but its dependencies. */
function enlist(plan: Plan, task: NewTask, dependsOn: string[]): PlanTask {
  const ready = move(createTask(plan, { ...task, dependsOn }, 'backlog'), 'ready');
  const isMet = dependsOn.every((id) => getPlanTask(id).status === 'merged');
  return isMet ? ready : move(ready, 'blocked', { blocker: 'dependencies' });
}

export function createTask(plan: Plan, task: NewTask, status: PlanTask['status'], progress: Partial<Progress> = {}) {
  const start = { ...NO_PROGRESS, roundFrom: lastSequence(), stageFrom: lastSequence(), ...progress };
  const created = insertPlanTask({ ...task, id: newId(), planId: plan.id, status, progress: start });
  emit('task:created', { task: created });
  return created;
}

/** With more to come, a description for a pull request is out of date, and so is whatever kept the plan from landing. */
function reopen(plan: Plan): void {
  updatePlan(plan.id, { state: 'open' });
  for (const branch of branchesOf(plan.id)) updateBranch(branch, { pullRequest: null, problem: null });
}

function inOrder(tasks: NewTask[]): NewTask[] {
  const byName = new Map<string, NewTask>();
  for (const task of tasks) {
    if (byName.has(task.taskId))
      throw usageError(
        'TASK_DUPLICATE',
        `Two tasks have the task_id "${task.taskId}".`,
        'Add only one, or rename one.',
      );
    byName.set(task.taskId, task);
  }

  const { waves, cycle } = wavesOf(tasks.map(({ taskId, dependsOn }) => ({ name: taskId, dependsOn })));
  if (cycle === null) return waves.flat().flatMap((name) => byName.get(name) ?? []);
  throw usageError(
    'DEPENDENCY_CYCLE',
    `These tasks wait for each other in a cycle: ${cycle.join(' -> ')}.`,
    'Take one of them out of `depends_on`.',
  );
}

function isNew(task: NewTask, namesake: PlanTask | undefined): boolean {
  if (namesake?.spec.source === task.spec.source) return false;
  if (namesake !== undefined && amends(task, namesake)) return true;

  const rival = namesake ?? liveNamesakeOf(task);
  if (rival === undefined) return true;

  throw usageError(
    'TASK_DUPLICATE',
    `"${task.taskId}" is already scheduled, with other content or in another plan, as ${labelOf(rival)}.`,
    `Give new work a task_id of its own.${rival.status === 'merged' ? '' : ` To replace that task's contract, first: agentctl pipeline cancel ${rival.id}`}`,
  );
}

function dependenciesOf({ taskId, projectId, dependsOn }: NewTask, plan: Map<string, PlanTask>): string[] {
  const delivered = (name: string) =>
    tasksNamed(projectId, name).find((task) => getPlan(task.planId).state === 'delivered');

  return [...new Set(dependsOn)].map((name) => {
    const task = plan.get(name) ?? [...plan.values()].find(({ id }) => id === name) ?? delivered(name);
    if (task !== undefined) return task.id;

    throw usageError(
      'DEPENDENCY_UNKNOWN',
      `"${taskId}" depends on "${oneLine(name)}", which is no task of this plan.`,
      'Correct `depends_on`, or add that task in the same command.',
    );
  });
}

async function baseIn(projectId: string, asked: string | undefined): Promise<string> {
  const project = getProject(projectId);
  const base = asked ?? configOf(project).pipeline.base ?? (await currentBranch(project.root));
  if (base !== null && (await hasBranch(project.root, base))) return base;
  if (base === null) await requireIdleTree(project.root);

  const cause = base === null ? 'is on no branch' : `has no commit on a branch "${oneLine(base)}"`;
  throw usageError(
    'BASE_NOT_FOUND',
    `${project.root} ${cause}, so the plan has nowhere to start or land.`,
    'Make a commit, check a branch out, or name one in `pipeline.base`.',
  );
}

/** Finding out after the work that nobody can review it would be too late. */
function refuseUnknownWorkers(projectId: string, tasks: NewTask[]): void {
  const config = configOf(getProject(projectId));
  const { reviewer, merger, qa } = config.pipeline;
  const own = tasks.filter((task) => task.projectId === projectId).map(({ spec }) => spec.worker);

  for (const worker of new Set([...own, ...[reviewer, merger, qa].filter((name) => typeof name === 'string')]))
    requireAgent(config, worker);
}

function warningsAbout(fresh: NewTask[], all: PlanTask[]): Notice[] {
  const names = new Map(all.map(({ id, taskId }) => [id, taskId]));
  const nodes = all
    .filter((task) => kindOf(task) !== 'terminal')
    .map(({ id, dependsOn, projectId, spec: { folder, scope } }) => {
      const paths = (scope.length > 0 ? scope : ['**']).map((entry) => folder + entry);
      return { name: id, dependsOn, projectId, scope: paths, outOfScope: [] };
    });

  const pairs =
    fresh.length === 0 ? [] : overlapsOf(nodes).map((pair) => pair.map((id) => names.get(id)).join(' and '));
  const unchecked = fresh.filter(({ spec }) => spec.checks.length === 0).map(({ taskId }) => taskId);
  return noticesFrom({
    SCOPES_OVERLAP:
      pairs.length > 0 &&
      `These may run at once in overlapping scopes, and so may conflict: ${listSome(pairs)}. \`depends_on\` orders them.`,
    NO_CHECKS:
      unchecked.length > 0 && `Only a review will speak for these, which have no checks: ${listSome(unchecked)}.`,
  });
}
