import { timestamp } from '../system/clock.ts';
import { insert, selectValues } from './database.ts';
import type { RunRecord } from './runs.ts';

/** Events are only ever appended. Call this inside the transaction that makes the change. */
export function recordEvent(type: string, about: { projectKey: string; taskRef: number | null }, payload: object) {
  insert('events', { type, projectKey: about.projectKey, taskRef: about.taskRef, payload, createdAt: timestamp() });
}

/** The payloads of a task's events that meet the SQL `condition`, oldest first. */
export function payloadsOf<Payload>(taskRef: number, condition: string): Payload[] {
  return selectValues(`SELECT payload FROM events WHERE taskRef = ? AND ${condition} ORDER BY id`, taskRef);
}

/** Who intervened during or after a run, and why. It is only shown: no rule depends on it. */
export interface Remark {
  action: string;
  runId: string;
  by: string;
  note: string | null;
  at: string;
}

export function recordRemark(run: RunRecord, remark: Pick<Remark, 'action' | 'by' | 'note'>, at = timestamp()): void {
  recordEvent('task:remark', run, { ...remark, runId: run.id, at } satisfies Remark);
}

export const remarksOf = (taskRef: number): Remark[] => payloadsOf(taskRef, "type = 'task:remark'");
