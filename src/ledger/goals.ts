import { selectValues, transaction } from './database.ts';
import { recordEvent } from './events.ts';
import { getTask, type TaskRecord } from './tasks.ts';

/** What is kept of an `agentctl run`, on each of its tasks. A race has one task for each worker. */
export interface GoalRecord {
  /** What the user calls it. For a race, this stands for the winner. */
  name: string;
  isRace: boolean;
  /** The dispatch id of the contract that was written for it. */
  dispatchId: string;
  /** Of the goal's text, and of all that its contracts say. With these, a repeated command finds its task again. */
  textHash: string;
  contractsHash: string;
  options: GoalOptions;
}

/** How a goal is seen through. Going on with it keeps them. */
export interface GoalOptions {
  reviewer?: string | undefined;
  lead?: string | undefined;
  maxCost?: number | undefined;
  maxTokens?: number | undefined;
  /** Every worker of a race finishes, and a person chooses. */
  pick?: boolean | undefined;
  commit?: boolean | undefined;
  branch?: string | undefined;
  pr?: boolean | undefined;
}

export function recordGoal(task: TaskRecord, goal: GoalRecord): void {
  recordEvent('task:goal', { projectKey: task.projectKey, taskRef: task.ref }, goal);
}

/** Options that are given replace those of this task's goal, from now on. Returns all that it has then. */
export function updateGoalOptions(task: TaskRecord, given: GoalOptions): GoalOptions {
  const defined = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));

  return transaction(() => {
    for (const ref of Object.keys(defined).length === 0 ? [] : [task.ref, ...rivalsOf(task)]) {
      const goal = goalRecordOf(ref);
      if (goal !== undefined) recordGoal(getTask(ref), { ...goal, options: { ...goal.options, ...defined } });
    }
    return goalRecordOf(task.ref)?.options ?? {};
  });
}

/** Undefined for a task that began with a contract. */
export function goalRecordOf(taskRef: number): GoalRecord | undefined {
  const sql = "SELECT payload FROM events WHERE taskRef = ? AND type = 'task:goal' ORDER BY id DESC LIMIT 1";
  return selectValues<GoalRecord>(sql, taskRef)[0];
}

/** The tasks of the goal with this name, oldest first. */
export function taskRefsOfGoal(projectKey: string, name: string): number[] {
  return selectValues(
    `SELECT DISTINCT ref FROM tasks JOIN events ON taskRef = ref
     WHERE tasks.projectKey = ? AND type = 'task:goal' AND payload ->> 'name' = ? ORDER BY ref`,
    projectKey,
    name,
  );
}

/** The other tasks of this one's race, if it is in one. */
export function rivalsOf({ ref, projectKey }: TaskRecord): number[] {
  const goal = goalRecordOf(ref);
  return goal?.isRace ? taskRefsOfGoal(projectKey, goal.name).filter((other) => other !== ref) : [];
}

/** An SQL condition: the task whose ref is in `column` began with a goal. */
export function beganWithGoal(column: string): string {
  return `EXISTS (SELECT 1 FROM events WHERE taskRef = ${column} AND type = 'task:goal')`;
}
