import { timestamp } from '../../system/clock.ts';
import { execute, insert, required, select, update } from '../database.ts';
import type { SqlValue } from '../driver.ts';
import { NO_PROGRESS, type PlanTask, type Progress, type Status } from './task.ts';

type JsonColumn = 'dependsOn' | 'spec' | 'progress';

export function insertPlanTask(task: Omit<PlanTask, 'version' | 'createdAt' | 'updatedAt'>): PlanTask {
  insert('planTasks', { ...task, version: 0, createdAt: timestamp(), updatedAt: timestamp() });
  return getPlanTask(task.id);
}

export function findPlanTask(id: string): PlanTask | undefined {
  return selectTasks('id = ?', id)[0];
}

export function getPlanTask(id: string): PlanTask {
  return required(findPlanTask(id), `task ${id}`);
}

export function tasksOfPlan(planId: string): PlanTask[] {
  return selectTasks('planId = ?', planId);
}

/** By `task_id`, in every plan that touches the project. */
export function tasksNamed(projectId: string, taskId: string): PlanTask[] {
  const ofProject = 'planId IN (SELECT planId FROM planBranches WHERE projectId = ?)';
  return selectTasks(`taskId = ? AND ${ofProject}`, taskId, projectId);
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
  update('planTasks', { id }, { progress });
}

export function redefinePlanTask(id: string, definition: Pick<PlanTask, 'title' | 'spec' | 'dependsOn'>): void {
  update('planTasks', { id }, definition);
}

function selectTasks(condition: string, ...parameters: SqlValue[]): PlanTask[] {
  const sql = `SELECT * FROM planTasks WHERE ${condition} ORDER BY rowid`;
  const rows = select<Omit<PlanTask, JsonColumn> & Record<JsonColumn, string>>(sql, ...parameters);
  return rows.map((row) => ({
    ...row,
    dependsOn: JSON.parse(row.dependsOn),
    spec: JSON.parse(row.spec),
    progress: { ...NO_PROGRESS, ...JSON.parse(row.progress) },
  }));
}

/** A comment on a task, or the record of an action on it: who did what, and why. */
export interface TaskNote {
  taskId: string;
  /** The task's version when the note was made. */
  version: number;
  /** `note` for a plain comment. */
  action: string;
  by: string;
  via: 'cli' | 'mcp' | 'board' | 'scheduler';
  text: string | null;
  createdAt: string;
}

export function insertNote(note: Omit<TaskNote, 'createdAt'>): void {
  insert('planNotes', { ...note, createdAt: timestamp() });
}

export function notesOf(taskId: string): TaskNote[] {
  const sql = 'SELECT taskId, version, action, by, via, text, createdAt FROM planNotes WHERE taskId = ? ORDER BY id';
  return select(sql, taskId);
}
