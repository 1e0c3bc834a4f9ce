import { type GoalRecord, goalRecordOf, taskRefsOfGoal } from '../ledger/goals.ts';
import { getTask, type TaskRecord } from '../ledger/tasks.ts';
import { loadHistory } from './history.ts';
import { taskStatusOf } from './task-state.ts';

/** The tasks for which a goal's name stands. A race's losers are closed, so once it is decided there is one. */
export function tasksBehindGoal(projectKey: string, name: string): TaskRecord[] {
  const all = taskRefsOfGoal(projectKey, name);
  const standing = all.filter((ref) => taskStatusOf(loadHistory(ref)).state !== 'closed');
  return (standing.length > 0 ? standing : all).map(getTask);
}

export interface GoalNames extends Pick<GoalRecord, 'name'> {
  /** The shortest name of this very task. It differs from the goal's until the task has won its race. */
  task: string;
}

/** Null for a task that began with a contract. */
export function goalNamesOf({ ref, projectKey, taskId }: TaskRecord): GoalNames | null {
  const name = goalRecordOf(ref)?.name;
  if (name === undefined) return null;

  const isOnlyOne = tasksBehindGoal(projectKey, name).every((task) => task.ref === ref);
  return { name, task: isOnlyOne ? name : taskId };
}
