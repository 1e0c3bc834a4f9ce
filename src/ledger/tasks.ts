import { timestamp } from '../system/clock.ts';
import { execute, insert, select, transaction } from './database.ts';

export interface TaskName {
  projectKey: string;
  phaseId: string;
  taskId: string;
}

export interface TaskRecord extends TaskName {
  ref: number;
  /** That of its first contract. */
  title: string;
  createdAt: string;
}

export function findTask({ projectKey, phaseId, taskId }: TaskName): TaskRecord | undefined {
  return select<TaskRecord>(
    'SELECT * FROM tasks WHERE projectKey = ? AND phaseId = ? AND taskId = ?',
    projectKey,
    phaseId,
    taskId,
  )[0];
}

export function tasksOfProject(projectKey: string): TaskRecord[] {
  return select<TaskRecord>('SELECT * FROM tasks WHERE projectKey = ? ORDER BY ref', projectKey);
}

export function ensureTask(name: TaskName, title: string, projectRoot: string): TaskRecord {
  return transaction(() => {
    const existing = findTask(name);
    if (existing !== undefined) return existing;

    const { projectKey, phaseId, taskId } = name;
    execute('INSERT OR IGNORE INTO projects VALUES (?, ?, ?)', projectKey, projectRoot, timestamp());
    insert('tasks', { projectKey, phaseId, taskId, title, createdAt: timestamp() });
    return ensureTask(name, title, projectRoot);
  });
}
