import { execute, select } from '../database.ts';
import type { Selection } from './events.ts';

export interface Webhook extends Selection {
  id: string;
  /** May hold credentials. */
  url: string;
  secret: string;
  /** The last event that it is done with. */
  cursor: number;
  /** Of the event that is next. */
  failedTries: number;
  /** Failed deliveries in a row. */
  failureCount: number;
  /** How many events the endpoint turned down for good. */
  refused: number;
  /** In milliseconds since the epoch. */
  nextTryAt: number;
  lastError: string | null;
  lastDeliveredAt: string | null;
  createdAt: string;
}

export function allWebhooks(): Webhook[] {
  const rows = select<Omit<Webhook, keyof Selection> & Record<keyof Selection, string>>(
    'SELECT * FROM webhooks ORDER BY createdAt, id',
  );
  return rows.map((row) => ({ ...row, types: JSON.parse(row.types), projectIds: JSON.parse(row.projectIds) }));
}

export function findWebhook(id: string): Webhook | undefined {
  return allWebhooks().find((hook) => hook.id === id);
}

/** Writes the whole row, so read it in the same transaction. */
export function saveWebhook(hook: Webhook): void {
  const row = { ...hook, types: JSON.stringify(hook.types), projectIds: JSON.stringify(hook.projectIds) };
  const columns = Object.keys(row);
  execute(`REPLACE INTO webhooks (${columns.join()}) VALUES (${columns.map(() => '?').join()})`, ...Object.values(row));
}

export function deleteWebhook(id: string): void {
  execute('DELETE FROM webhooks WHERE id = ?', id);
}
