import { decisionsOf } from '../ledger/events.ts';
import { runsOfTask } from '../ledger/runs.ts';
import { findTask, getTask, type TaskName } from '../ledger/tasks.ts';
import type { TaskHistory } from './task-state.ts';

export function loadHistory(taskRef: number): TaskHistory {
  return { name: fullTaskName(getTask(taskRef)), runs: runsOfTask(taskRef), decisions: decisionsOf(taskRef) };
}

/** A task that the ledger does not know yet has an empty one. */
export function historyOf(name: TaskName): TaskHistory {
  const task = findTask(name);
  return task === undefined ? { name: fullTaskName(name), runs: [], decisions: [] } : loadHistory(task.ref);
}

export function fullTaskName({ phaseId, taskId }: Pick<TaskName, 'phaseId' | 'taskId'>): string {
  return `${phaseId}/${taskId}`;
}

/** Whether nothing that a rule depends on has happened between two readings. */
export function isSameHistory(one: TaskHistory, other: TaskHistory): boolean {
  const fingerprint = ({ runs, decisions }: TaskHistory) =>
    `${runs.map(({ id, finishedAt }) => `${id}@${finishedAt}`)} ${decisions.length}`;
  return fingerprint(one) === fingerprint(other);
}
