import { timestamp } from '../../system/clock.ts';
import { execute, select } from '../database.ts';

/** An event that is to be told in chat. Its row stays once it is sent, to keep the same news from being told again. */
export interface ChatMessage {
  eventId: number;
  projectId: string;
  /** The same for the same news. */
  news: string;
  failureCount: number;
  /** In milliseconds since the epoch. */
  nextTryAt: number;
}

/** The last event that was considered for chat. */
export function chatCursor(): number {
  return select<{ chatCursor: number }>('SELECT chatCursor FROM outbox')[0]?.chatCursor ?? 0;
}

export function recordChatCursor(eventId: number): void {
  execute('UPDATE outbox SET chatCursor = max(chatCursor, ?)', eventId);
}

/** Does nothing if this news is queued or sent already. */
export function queueChatMessage({
  eventId,
  projectId,
  news,
}: Pick<ChatMessage, 'eventId' | 'projectId' | 'news'>): void {
  execute('INSERT OR IGNORE INTO chatMessages (eventId, projectId, news) VALUES (?, ?, ?)', eventId, projectId, news);
}

/** The oldest unsent message of each project. */
export function nextChatMessages(): ChatMessage[] {
  return select<ChatMessage>(
    `SELECT min(eventId) AS eventId, projectId, news, failureCount, nextTryAt
     FROM chatMessages WHERE sentAt IS NULL GROUP BY projectId`,
  );
}

export function recordChatSent(eventId: number): void {
  execute('UPDATE chatMessages SET sentAt = ? WHERE eventId = ?', timestamp(), eventId);
}

export function recordChatFailure(eventId: number, nextTryAt: number): void {
  execute(
    'UPDATE chatMessages SET failureCount = failureCount + 1, nextTryAt = ? WHERE eventId = ?',
    nextTryAt,
    eventId,
  );
}

export function deleteChatMessage(eventId: number): void {
  execute('DELETE FROM chatMessages WHERE eventId = ?', eventId);
}
