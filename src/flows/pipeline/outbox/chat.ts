import type { Config } from '../../../config/schema.ts';
import { transaction } from '../../../ledger/database.ts';
import {
  type ChatMessage,
  chatCursor,
  deleteChatMessage,
  nextChatMessages,
  queueChatMessage,
  recordChatCursor,
  recordChatFailure,
  recordChatSent,
} from '../../../ledger/pipeline/chat.ts';
import { eventsAfter, getEvent, type PipelineEvent } from '../../../ledger/pipeline/events.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { announceUntil, hasChannel } from '../../runtime/announce.ts';
import { configOf } from '../projects.ts';
import type { Errand } from './errand.ts';
import { type News, newsOf } from './news.ts';
import { backoffMs } from './retries.ts';

const OLDEST_NEWS_MS = 24 * 60 * 60_000;

/**
 * Queues the news among the latest events, and passes over that of a project without a channel for good. It is for
 * whoever made the events to call: a channel can come from the environment, and the courier's may be another.
 */
export function queueNews(): void {
  const events = eventsAfter({ after: chatCursor() });
  const last = events.at(-1);
  if (last === undefined) return;

  const messages = events.flatMap((event) => {
    const { id: eventId, project_id: projectId } = event;
    const news = freshNewsOf(event);
    return news && projectId !== null && isWanted(event, configIfValid(projectId))
      ? { eventId, projectId, news: news.key }
      : [];
  });

  transaction(() => {
    for (const message of messages) queueChatMessage(message.eventId, message.projectId, message.news);
    recordChatCursor(last.id);
  });
}

export function chatErrands(): Errand[] {
  return nextChatMessages().map((message) => ({
    lane: `chat ${message.projectId}`,
    dueAt: message.nextTryAt,
    isPromising: message.failureCount === 0,
    run: (cancel) => send(message, cancel),
  }));
}

async function send({ eventId, projectId, failureCount }: ChatMessage, cancel: AbortSignal): Promise<void> {
  const news = freshNewsOf(getEvent(eventId));
  if (news === undefined) return deleteChatMessage(eventId);

  const config = configIfValid(projectId);
  const workspace = getProject(projectId).root;
  const delivery = config && (await announceUntil(cancel, news.announcement, { workspace, config }));
  if (cancel.aborted) return;

  // One channel is enough: to try the others again would repeat it on that one.
  if (delivery !== undefined && delivery.delivered.length > 0) recordChatSent(eventId);
  else recordChatFailure({ eventId, projectId, failureCount, nextTryAt: 0 }, Date.now() + backoffMs(failureCount));
}

function freshNewsOf(event: PipelineEvent): News | undefined {
  return Date.now() - Date.parse(event.timestamp) < OLDEST_NEWS_MS ? newsOf(event) : undefined;
}

/** While the configuration is broken, news is kept for when it is mended. */
function isWanted({ event_type: type }: PipelineEvent, config: Config | undefined): boolean {
  if (config === undefined) return true;
  return hasChannel(config) && !(type === 'review:ready' && config.pipeline.approval === 'auto');
}

function configIfValid(projectId: string): Config | undefined {
  try {
    return configOf(getProject(projectId));
  } catch {
    // Every command in that project reports it.
    return undefined;
  }
}
