import { timestamp } from '../system/clock.ts';
import { select } from './database.ts';
import { recordEvent } from './events.ts';
import { lastSequence } from './runs.ts';
import type { TaskRecord } from './tasks.ts';

/** What somebody decided about a task. Decisions are events: they are added to the record, and never changed. */
export interface Decision {
  kind: 'accepted' | 'closed' | 'reopened';
  by: string;
  /** The reason, or the note of an acceptance. */
  note: string | null;
  /** The run that was accepted, or whose acceptance a reopening takes back. */
  runId: string | null;
  /** For a reopening: the earlier work has been set aside, so nothing of it stands for or against the task. */
  startsAfresh?: true;
  at: string;
  /** The sequence number of the last run dispatched before it. */
  afterSequence: number;
}

export function recordDecision(task: TaskRecord, decision: Omit<Decision, 'at' | 'afterSequence'>): void {
  const payload: Decision = { ...decision, at: timestamp(), afterSequence: lastSequence() };
  recordEvent(`task:${decision.kind}`, { projectKey: task.projectKey, taskRef: task.ref }, payload);
}

export function decisionsOf(taskRef: number): Decision[] {
  return select<{ payload: string }>(
    "SELECT payload FROM events WHERE taskRef = ? AND type IN ('task:accepted', 'task:closed', 'task:reopened') ORDER BY id",
    taskRef,
  ).map(({ payload }) => JSON.parse(payload));
}
