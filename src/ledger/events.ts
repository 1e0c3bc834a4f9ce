import { timestamp } from '../system/clock.ts';
import { insert } from './database.ts';

/** Appends to the record of what happened. Call it inside the transaction that makes it happen. */
export function recordEvent(
  type: string,
  subject: { projectKey: string; taskRef: number | null },
  payload: object,
): void {
  const { projectKey, taskRef } = subject;
  insert('events', { type, projectKey, taskRef, payload: JSON.stringify(payload), createdAt: timestamp() });
}
