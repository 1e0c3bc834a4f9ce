import { timestamp } from '../../system/clock.ts';
import { execute, insert, required, select, update } from '../database.ts';
import type { SqlValue } from '../driver.ts';
import { NO_PROGRESS, type PlanTask, type Progress, type Status } from './task.ts';

export function insertPlanTask(task: Omit<PlanTask, 'version' | 'createdAt' | 'updatedAt'>): PlanTask {
  insert('planTasks', { ...task, version: 0, createdAt: timestamp(), updatedAt: timestamp() });
  return getPlanTask(task.id);
}

export const findPlanTask = (id: string): PlanTask | undefined => selectTasks('id = ?', id)[0];
export const getPlanTask = (id: string): PlanTask => required(findPlanTask(id), `task ${id}`);
export const tasksOfPlan = (planId: string): PlanTask[] => selectTasks('planId = ?', planId);
export const tasksWithPrefix = (prefix: string): PlanTask[] => selectTasks('id >= ? AND id < ?', prefix, `${prefix}~`);

/** By `task_id`, in every plan that touches the project. */
export function tasksNamed(projectId: string, taskId: string): PlanTask[] {
  const ofProject = 'planId IN (SELECT planId FROM planBranches WHERE projectId = ?)';
  return selectTasks(`taskId = ? AND ${ofProject}`, taskId, projectId);
}

export function recordStatus(id: string, status: Status, progress: Progress): void {
  const sql = 'UPDATE planTasks SET status = ?, progress = ?, version = version + 1, updatedAt = ? WHERE id = ?';
  execute(sql, status, JSON.stringify(progress), timestamp(), id);
}

export function recordTaskProgress(id: string, progress: Progress): void {
  update('planTasks', { id }, { progress });
}

export function redefinePlanTask(id: string, definition: Pick<PlanTask, 'title' | 'spec' | 'dependsOn'>): void {
  update('planTasks', { id }, definition);
}

function selectTasks(condition: string, ...parameters: SqlValue[]): PlanTask[] {
  const tasks = select<PlanTask>(`SELECT * FROM planTasks WHERE ${condition} ORDER BY rowid`, ...parameters);
  return tasks.map((task) => ({ ...task, progress: { ...NO_PROGRESS, ...task.progress } }));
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
