import { timestamp } from '../../system/clock.ts';
import { executeSql, insert, select, selectValues, update } from '../database.ts';
import type { EventSelection } from './events.ts';

/* What is still to be sent about the pipeline's events: to webhooks, and to people through the notification channels. */

export interface Webhook extends EventSelection {
  id: string;
  /** May hold credentials. */
  url: string;
  secret: string;
  /** The id of the last event that was delivered or given up. */
  cursor: number;
  /** Failed tries of the next event. */
  failedTries: number;
  /** Failed deliveries in a row. */
  failureCount: number;
  /** How many events the endpoint refused with a status that is not retried. */
  refused: number;
  /** In milliseconds since the epoch. */
  nextTryAt: number;
  lastError: string | null;
  lastDeliveredAt: string | null;
  createdAt: string;
}

export const allWebhooks = (): Webhook[] => select('SELECT * FROM webhooks ORDER BY createdAt, id');
export const findWebhook = (id: string): Webhook | undefined => allWebhooks().find((hook) => hook.id === id);

/** Writes the whole row, so read it in the same transaction. */
export function saveWebhook(hook: Webhook): void {
  insert('webhooks', { ...hook }, 'REPLACE');
}

export function deleteWebhook(id: string): void {
  executeSql('DELETE FROM webhooks WHERE id = ?', id);
}

/** An event to notify a person of. Its row is kept after it is sent, so that a duplicate is not queued. */
export interface ChatMessage {
  eventId: number;
  projectId: string;
  failureCount: number;
  /** In milliseconds since the epoch. */
  nextTryAt: number;
}

/** The last event that was considered for chat. */
export const chatCursor = (): number => selectValues<number>('SELECT chatCursor FROM outbox')[0] ?? 0;

export function recordChatCursor(eventId: number): void {
  executeSql('UPDATE outbox SET chatCursor = max(chatCursor, ?)', eventId);
}

/** Does nothing if a message with this `duplicateKey` has been queued before. */
export function queueChatMessage(eventId: number, projectId: string, duplicateKey: string): void {
  insert('chatMessages', { eventId, projectId, news: duplicateKey }, 'INSERT OR IGNORE');
}

/** The oldest unsent message of each project. */
export function nextChatMessages(): ChatMessage[] {
  return select<ChatMessage>(
    `SELECT min(eventId) AS eventId, projectId, failureCount, nextTryAt
     FROM chatMessages WHERE sentAt IS NULL GROUP BY projectId`,
  );
}

export function recordChatSent(eventId: number): void {
  update('chatMessages', { eventId }, { sentAt: timestamp() });
}

export function recordChatFailure(eventId: number, nextTryAt: number): void {
  const sql = 'UPDATE chatMessages SET failureCount = failureCount + 1, nextTryAt = ? WHERE eventId = ?';
  executeSql(sql, nextTryAt, eventId);
}

export function deleteChatMessage(eventId: number): void {
  executeSql('DELETE FROM chatMessages WHERE eventId = ?', eventId);
}

/**
 * Whether this caller may start the webhook sender. Only one may within `forMs`, unless its claim is released. A claim
 * that ends too far in the future was made before the clock was set back, and counts as expired.
 */
export function claimSenderStart(forMs: number): boolean {
  const claim = 'UPDATE outbox SET noCourierUntil = ?1 + ?2 WHERE noCourierUntil <= ?1 OR noCourierUntil > ?1 + 2 * ?2';
  return executeSql(claim, Date.now(), forMs) > 0;
}

export function releaseSenderClaim(): void {
  executeSql('UPDATE outbox SET noCourierUntil = 0');
}
