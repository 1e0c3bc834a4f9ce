import { timestamp } from '../system/clock.ts';
import { selectValues } from './database.ts';
import { payloadsOf, recordEvent } from './events.ts';
import { lastSequence } from './runs.ts';
import type { TaskRecord } from './tasks.ts';

/** What somebody decided about a task. It is stored as an event, so it never changes. */
export interface Decision {
  kind: 'accepted' | 'closed' | 'reopened';
  by: string;
  /** The reason, or the note of an acceptance. */
  note: string | null;
  /** The run that was accepted, or whose acceptance a reopening takes back. */
  runId: string | null;
  /** For a reopening: the earlier work has been set aside, so its runs no longer count for or against the task. */
  startsAfresh?: true;
  at: string;
  /** The sequence number of the last run dispatched before it. */
  afterSequence: number;
}

const IS_DECISION = "type IN ('task:accepted', 'task:closed', 'task:reopened')";

export function recordDecision(task: TaskRecord, decision: Omit<Decision, 'at' | 'afterSequence'>): void {
  const payload: Decision = { ...decision, at: timestamp(), afterSequence: lastSequence() };
  recordEvent(`task:${decision.kind}`, { projectKey: task.projectKey, taskRef: task.ref }, payload);
}

export const decisionsOf = (taskRef: number): Decision[] => payloadsOf(taskRef, IS_DECISION);

/** An SQL condition: the task whose ref is in `column` is neither accepted nor closed. */
export function isUndecided(column: string): string {
  const lastDecision = `SELECT type FROM events WHERE taskRef = ${column} AND ${IS_DECISION} ORDER BY id DESC LIMIT 1`;
  return `coalesce((${lastDecision}), 'task:reopened') = 'task:reopened'`;
}

/** Oldest first. */
export function undecidedTaskRefs(projectKey: string): number[] {
  return selectValues(`SELECT ref FROM tasks WHERE projectKey = ? AND ${isUndecided('ref')} ORDER BY ref`, projectKey);
}
