import { timestamp } from '../system/clock.ts';
import { insert, required, rowsOf, select, transaction } from './database.ts';
import { ensureProject } from './projects.ts';

export interface TaskName {
  projectKey: string;
  phaseId: string;
  taskId: string;
}

export interface TaskRecord extends TaskName {
  ref: number;
  /** The title of its first contract. */
  title: string;
  createdAt: string;
}

export function findTask({ projectKey, phaseId, taskId }: TaskName): TaskRecord | undefined {
  return tasksWhere({ projectKey, phaseId, taskId })[0];
}

const tasksWhere = (where: Partial<TaskRecord>) => rowsOf<TaskRecord>('tasks', where);

export const findTaskByRef = (ref: number): TaskRecord | undefined => tasksWhere({ ref })[0];
export const getTask = (ref: number): TaskRecord => required(findTaskByRef(ref), `task ${ref}`);
export const tasksOfProject = (projectKey: string): TaskRecord[] => tasksWhere({ projectKey });

/** Includes every task that has used up its implementation attempts. It ignores cycles, so it may include others. */
export function tasksThatReachedCap(projectKey: string): TaskRecord[] {
  return select<TaskRecord>(
    `SELECT tasks.* FROM tasks JOIN runs ON taskRef = ref
     WHERE projectKey = ? AND taskType = 'implementation' AND attemptCounted
     GROUP BY ref HAVING count(*) >= min(maxAttempts)`,
    projectKey,
  );
}

export function ensureTask(name: TaskName, title: string, projectRoot: string): TaskRecord {
  return transaction(() => {
    const existing = findTask(name);
    if (existing !== undefined) return existing;

    const { projectKey, phaseId, taskId } = name;
    ensureProject({ key: projectKey, root: projectRoot });
    insert('tasks', { projectKey, phaseId, taskId, title, createdAt: timestamp() });
    return ensureTask(name, title, projectRoot);
  });
}
