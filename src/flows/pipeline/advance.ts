import type { Config } from '../../config/config.ts';
import type { PipelineSettings } from '../../config/sections.ts';
import { transaction } from '../../ledger/database.ts';
import { type Plan, plansOf } from '../../ledger/pipeline/plans.ts';
import { findProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask, Progress, Status } from '../../ledger/pipeline/task.ts';
import { getPlanTask, insertNote, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../ledger/runs.ts';
import { move } from './move.ts';
import { SCHEDULER } from './names.ts';
import { isUnderWay, kindOf, MOST_REVISIONS } from './states.ts';

export interface Capacity {
  used: number;
  max: number;
  available: number;
}

export function unfinishedPlans(projectId: string): Plan[] {
  return plansOf(projectId).filter(isUnderWay);
}

/** The project's own, of every unfinished plan. */
export function tasksIn(projectId: string): PlanTask[] {
  return unfinishedPlans(projectId)
    .flatMap(({ id }) => tasksOfPlan(id))
    .filter((task) => task.projectId === projectId);
}

export function capacityOf(projectId: string, config: Config, tasks = tasksIn(projectId)): Capacity {
  const max = findProject(projectId)?.capacity ?? config.pipeline.concurrency;
  const used = tasks.filter((task) => kindOf(task) === 'active').length;
  return { used, max, available: Math.max(0, max - used) };
}

/** The moves that the project's tasks can make by themselves right now, all at once. */
export function dueMoves(projectId: string, config: Config, hasBudget = true): { task: PlanTask; move: TaskMove }[] {
  const tasks = tasksIn(projectId);
  const statuses = new Map(tasks.map(({ id, status }) => [id, status]));
  const queues = new Set(tasks.filter(holdsMergeQueue).map(({ planId }) => planId));
  const common = { approval: config.pipeline.approval, lastSequence: lastSequence(), hasBudget };
  let { available } = capacityOf(projectId, config, tasks);

  const due = inOrderOfUrgency(tasks).flatMap((task) => {
    const next = nextMove(task, {
      ...common,
      areDependenciesMet: task.dependsOn.every((id) => (statuses.get(id) ?? getPlanTask(id).status) === 'merged'),
      hasCapacity: available > 0,
      isQueueTaken: queues.has(task.planId),
    });
    if (next === null) return [];

    if (kindOf({ status: next.to }) === 'active') available -= 1;
    if (next.to === 'merging') queues.add(task.planId);
    return { task, move: next };
  });

  // A task on its way to the merge queue must not lose its place to one that has not begun.
  const free = due.filter(({ move: { to } }) => kindOf({ status: to }) !== 'active');
  return free.length > 0 ? free : due;
}

/** Makes every move that needs no run. */
export function advanceTasks(projectId: string, config: Config, hasBudget = true): void {
  let made: number;
  do {
    made = transaction(() => makeDueMoves(projectId, config, hasBudget));
  } while (made > 0);
}

function makeDueMoves(projectId: string, config: Config, hasBudget: boolean): number {
  const due = dueMoves(projectId, config, hasBudget);

  for (const { task, move: next } of due) {
    if (next.to === 'approved') noteAutomaticApproval(task);
    move(task, next.to, next.changes);
  }
  return due.length;
}

function noteAutomaticApproval({ id, version }: PlanTask): void {
  const text = '`pipeline.approval` is auto.';
  insertNote({ taskId: id, version, action: 'approve', by: SCHEDULER, via: 'scheduler', text });
}

export interface TaskMove {
  to: Status;
  changes?: Partial<Progress>;
}

export interface SchedulingSituation {
  approval: PipelineSettings['approval'];
  areDependenciesMet: boolean;
  hasCapacity: boolean;
  /** False once the budget is reached. A merge still starts, since it needs a worker only for a conflict. */
  hasBudget: boolean;
  /** Whether another task is being merged onto the same branch. */
  isQueueTaken: boolean;
  lastSequence: number;
}

/** Where a task goes by itself, if anywhere. Active states are left by their stages, and waiting ones by a decision. */
export function nextMove({ status, progress }: PlanTask, situation: SchedulingSituation): TaskMove | null {
  const { approval, areDependenciesMet, hasCapacity, isQueueTaken, lastSequence } = situation;
  const mayStartWorker = hasCapacity && situation.hasBudget;

  switch (status) {
    case 'backlog':
      return { to: 'ready' };
    case 'blocked':
      return progress.blocker === 'dependencies' && areDependenciesMet ? { to: 'ready' } : null;
    case 'ready':
      if (!areDependenciesMet) return { to: 'blocked', changes: { blocker: 'dependencies' } };
      return mayStartWorker ? { to: 'executing' } : null;
    case 'qa_passed':
      return { to: 'pending_review' };
    case 'pending_review':
      return mayStartWorker ? { to: 'reviewing', changes: { reviewed: [], conflict: null, weakening: null } } : null;
    case 'revision_needed': {
      if (progress.revisions >= MOST_REVISIONS)
        return {
          to: 'failed',
          changes: { reason: `Its ${MOST_REVISIONS} revisions are spent. ${progress.reason ?? ''}`.trim() },
        };
      const round = { revisions: progress.revisions + 1, roundFrom: lastSequence, reviewed: [], conflict: null };
      return mayStartWorker ? { to: 're_executing', changes: round } : null;
    }
    case 'review_passed':
      return approval === 'auto' ? { to: 'approved' } : null;
    case 'approved':
      return { to: 'pending_merge' };
    case 'pending_merge':
      return hasCapacity && !isQueueTaken ? { to: 'merging', changes: { conflict: null } } : null;
    default:
      return null;
  }
}

const NEAREST_THE_END: Status[] = ['approved', 'pending_merge', 'qa_passed', 'pending_review', 'revision_needed'];

/** Work that has begun is finished before more is begun, so that later tasks start on as much of it as they can. */
export function inOrderOfUrgency(tasks: PlanTask[]): PlanTask[] {
  const rank = (task: PlanTask) =>
    kindOf(task) === 'idle' ? NEAREST_THE_END.length : NEAREST_THE_END.indexOf(task.status);
  return tasks.toSorted((one, other) => rank(one) - rank(other));
}

export function holdsMergeQueue({ status, progress }: PlanTask): boolean {
  return status === 'merging' && !progress.conflict?.resume;
}
