import type { Config } from '../../config/config.ts';
import { MOST_CONCURRENCY, type PipelineSettings } from '../../config/sections.ts';
import { transaction } from '../../ledger/database.ts';
import { type Plan, plansOf } from '../../ledger/pipeline/plans.ts';
import { findProject, type PipelineProject, recordCapacity } from '../../ledger/pipeline/projects.ts';
import {
  getPlanTask,
  insertNote,
  type PlanTask,
  type Progress,
  type Status,
  tasksOfPlan,
} from '../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../ledger/runs.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { usageError } from '../../system/errors.ts';
import type { Actor } from './actions/rules.ts';
import { emit } from './events.ts';
import { isMergeDue, isQueued } from './merge-queue/due.ts';
import { move } from './move.ts';
import { SCHEDULER } from './names.ts';
import { configOf } from './projects.ts';
import { isActive, isAtRevisionLimit, isUnderWay, kindOf, REVISIONS_SPENT } from './states.ts';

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
  const tasks = unfinishedPlans(projectId).flatMap(({ id }) => tasksOfPlan(id));
  return tasks.filter((task) => task.projectId === projectId);
}

export function capacityOf(projectId: string, config: Config, tasks = tasksIn(projectId)): Capacity {
  const max = findProject(projectId)?.capacity ?? config.pipeline.concurrency;
  const used = tasks.filter(isActive).length;
  return { used, max, available: Math.max(0, max - used) };
}

/** The moves that the project's tasks can make by themselves right now, all at once. */
export function dueMoves(projectId: string, config: Config, hasBudget = true): (TaskMove & { task: PlanTask })[] {
  const tasks = tasksIn(projectId);
  const statuses = new Map(tasks.map(({ id, status }) => [id, status]));
  const queues = new Set(tasks.filter(holdsMergeQueue).map(({ planId }) => planId));
  const common = { approval: config.pipeline.approval, lastSequence: lastSequence(), hasBudget };
  const held = plansWithWaitingQueue(tasks, config, hasBudget);
  let { available } = capacityOf(projectId, config, tasks);

  const due = inOrderOfUrgency(tasks).flatMap((task) => {
    const next = nextMove(task, {
      ...common,
      areDependenciesMet: task.dependsOn.every((id) => (statuses.get(id) ?? getPlanTask(id).status) === 'merged'),
      hasCapacity: available > 0,
      mayMerge: !queues.has(task.planId) && !held.has(task.planId),
    });
    if (next === null) return [];

    if (isActive({ status: next.to })) available -= 1;
    if (next.to === 'merging') queues.add(task.planId);
    return { task, ...next };
  });

  // A task on its way to the merge queue must not lose its place to one that has not begun.
  const free = due.filter(({ to }) => !isActive({ status: to }));
  return free.length > 0 ? free : due;
}

/** The plans whose merge queue waits for more tasks. */
function plansWithWaitingQueue(tasks: PlanTask[], { pipeline: settings }: Config, hasBudget: boolean): Set<string> {
  const queues = new Map(tasks.filter(isQueued).map(({ planId, projectId }) => [planId, projectId]));
  const waiting = [...queues].filter(
    ([planId, projectId]) =>
      !isMergeDue({ tasks: tasksOfPlan(planId), projectId, settings, hasBudget, now: Date.now() }),
  );
  return new Set(waiting.map(([planId]) => planId));
}

/** Makes every move that needs no run. */
export function advanceTasks(projectId: string, config: Config, hasBudget = true): void {
  const text = '`pipeline.approval` is auto.';
  const approval = { action: 'approve', by: SCHEDULER, via: 'scheduler', text } as const;
  const makeDueMoves = () => {
    const due = dueMoves(projectId, config, hasBudget);
    for (const { task, to, changes } of due) {
      if (to === 'approved') insertNote({ taskId: task.id, version: task.version, ...approval });
      move(task, to, changes);
    }
    return due.length > 0;
  };

  let hasMoved = true;
  while (hasMoved) hasMoved = transaction(makeDueMoves);
}

export interface TaskMove {
  to: Status;
  changes?: Partial<Progress>;
}

interface SchedulingSituation {
  approval: PipelineSettings['approval'];
  areDependenciesMet: boolean;
  hasCapacity: boolean;
  /** False once the budget is reached. A merge still starts, since it needs a worker only for a conflict. */
  hasBudget: boolean;
  /** False while another task is being merged onto the same branch, or the queue waits for more tasks. */
  mayMerge: boolean;
  lastSequence: number;
}

/** Where a task goes by itself, if anywhere. Active states are left by their stages, and waiting ones by a decision. */
function nextMove({ status, progress }: PlanTask, situation: SchedulingSituation): TaskMove | null {
  const { approval, areDependenciesMet, hasCapacity, mayMerge, lastSequence } = situation;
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
      const reason = `${REVISIONS_SPENT} ${progress.reason ?? ''}`.trim();
      if (isAtRevisionLimit({ progress })) return { to: 'failed', changes: { reason } };

      const round = { revisions: progress.revisions + 1, roundFrom: lastSequence, reviewed: [], conflict: null };
      return mayStartWorker ? { to: 're_executing', changes: round } : null;
    }
    case 'review_passed':
      return approval === 'auto' ? { to: 'approved' } : null;
    case 'approved':
      return { to: 'pending_merge', changes: { mergesAlone: false } };
    case 'pending_merge':
      // Tasks that the budget has stopped still count as active, but use no slot.
      return (hasCapacity || !situation.hasBudget) && mayMerge
        ? { to: 'merging', changes: { conflict: progress.conflict?.isKept ? progress.conflict : null, batch: null } }
        : null;
    default:
      return null;
  }
}

const NEAREST_THE_END: Status[] = ['approved', 'pending_merge', 'qa_passed', 'pending_review', 'revision_needed'];

/** Work that has begun is finished before more is begun, so that later tasks start on as much of it as they can. */
function inOrderOfUrgency(tasks: PlanTask[]): PlanTask[] {
  const rank = (task: PlanTask) =>
    kindOf(task) === 'idle' ? NEAREST_THE_END.length : NEAREST_THE_END.indexOf(task.status);
  return tasks.toSorted((one, other) => rank(one) - rank(other));
}

const holdsMergeQueue = ({ status, progress }: PlanTask) => status === 'merging' && !progress.conflict?.resume;

/** Takes effect at once, and stops nothing that is running. Null goes back to `pipeline.concurrency`. */
export function setCapacity(project: PipelineProject, max: number | null, { by, reason }: Actor): Capacity {
  refuseIfNested('change the capacity');
  if (max !== null && max > MOST_CONCURRENCY)
    throw usageError('USAGE', `The capacity can be at most ${MOST_CONCURRENCY}.`, 'Choose a lower one.');

  const config = configOf(project);
  return transaction(() => {
    recordCapacity(project.id, max);
    const capacity = capacityOf(project.id, config);
    emit('system:capacity_changed', { projectId: project.id }, { max: capacity.max, by, reason: reason ?? null });
    return capacity;
  });
}
