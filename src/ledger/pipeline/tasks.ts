import { timestamp } from '../../system/clock.ts';
import { execute, insert, select } from '../database.ts';
import type { SqlValue } from '../driver.ts';
import { NO_PROGRESS, type PlanTask, type Progress, type Status } from './task.ts';

type Json = 'dependsOn' | 'spec' | 'progress';

export function insertPlanTask(task: Omit<PlanTask, 'version' | 'createdAt' | 'updatedAt'>): PlanTask {
  insert('planTasks', {
    ...task,
    dependsOn: JSON.stringify(task.dependsOn),
    spec: JSON.stringify(task.spec),
    progress: JSON.stringify(task.progress),
    version: 0,
    createdAt: timestamp(),
    updatedAt: timestamp(),
  });
  return getPlanTask(task.id);
}

export function findPlanTask(id: string): PlanTask | undefined {
  return selectTasks('id = ?', id)[0];
}

export function getPlanTask(id: string): PlanTask {
  const task = findPlanTask(id);
  if (task === undefined) throw new Error(`task ${id} is not in the ledger`);
  return task;
}

export function tasksOfPlan(planId: string): PlanTask[] {
  return selectTasks('planId = ?', planId);
}

/** By `task_id`, in every plan that touches the project. */
export function tasksNamed(projectId: string, taskId: string): PlanTask[] {
  return selectTasks(
    'taskId = ? AND planId IN (SELECT planId FROM planBranches WHERE projectId = ?)',
    taskId,
    projectId,
  );
}

export function tasksWithPrefix(prefix: string): PlanTask[] {
  return selectTasks('id >= ? AND id < ?', prefix, `${prefix}~`);
}

export function recordStatus(id: string, status: Status, progress: Progress): void {
  execute(
    'UPDATE planTasks SET status = ?, progress = ?, version = version + 1, updatedAt = ? WHERE id = ?',
    ...[status, JSON.stringify(progress), timestamp(), id],
  );
}

export function recordTaskProgress(id: string, progress: Progress): void {
  execute('UPDATE planTasks SET progress = ? WHERE id = ?', JSON.stringify(progress), id);
}

export function recordTerms(id: string, terms: Pick<PlanTask, 'title' | 'spec' | 'dependsOn'>): void {
  execute(
    'UPDATE planTasks SET title = ?, spec = ?, dependsOn = ? WHERE id = ?',
    ...[terms.title, JSON.stringify(terms.spec), JSON.stringify(terms.dependsOn), id],
  );
}

function selectTasks(condition: string, ...parameters: SqlValue[]): PlanTask[] {
  const rows = select<Omit<PlanTask, Json> & Record<Json, string>>(
    `SELECT * FROM planTasks WHERE ${condition} ORDER BY rowid`,
    ...parameters,
  );
  return rows.map((row) => ({
    ...row,
    dependsOn: JSON.parse(row.dependsOn),
    spec: JSON.parse(row.spec),
    progress: { ...NO_PROGRESS, ...JSON.parse(row.progress) },
  }));
}
