import type { Config } from '../../config/schema.ts';
import { transaction } from '../../ledger/database.ts';
import { insertNote } from '../../ledger/pipeline/notes.ts';
import { type Plan, plansOf } from '../../ledger/pipeline/plans.ts';
import { findProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../ledger/pipeline/task.ts';
import { getPlanTask, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../ledger/runs.ts';
import { move } from './move.ts';
import { SCHEDULER } from './names.ts';
import { holdsMergeQueue, inOrderOfUrgency, type Move, nextMove } from './next-move.ts';
import { isUnderWay, kindOf } from './states.ts';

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
export function dueMoves(projectId: string, config: Config, hasBudget = true): { task: PlanTask; move: Move }[] {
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
