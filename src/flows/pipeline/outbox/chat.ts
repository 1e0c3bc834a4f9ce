import type { Config } from '../../../config/config.ts';
import { transaction } from '../../../ledger/database.ts';
import { eventsAfter, getEvent, type PipelineEvent } from '../../../ledger/pipeline/events.ts';
import {
  type ChatMessage,
  chatCursor,
  deleteChatMessage,
  nextChatMessages,
  queueChatMessage,
  recordChatCursor,
  recordChatFailure,
  recordChatSent,
} from '../../../ledger/pipeline/outbox.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { orUndefined } from '../../../system/errors.ts';
import { hasChannel, notifyProject } from '../../runtime/notification.ts';
import { configOf } from '../projects.ts';
import { type ChatText, chatTextOf } from './chat-text.ts';
import { backoffMs, type PendingDelivery } from './retries.ts';

const OLDEST_EVENT_MS = 24 * 60 * 60_000;

/**
 * Queues a message for each new event that a person should hear of. Events of a project with no channel are skipped for
 * good. The process that made the events must call this, because a channel can come from an environment variable that
 * the webhook sender does not have.
 */
export function queueChatMessages(): void {
  const events = eventsAfter({ after: chatCursor() });
  const last = events.at(-1);
  if (last === undefined) return;

  const messages = events.flatMap((event) => {
    const { id: eventId, project_id: projectId } = event;
    const text = textIfRecent(event);
    return text && projectId !== null && isWanted(event, configIfValid(projectId)) ? { eventId, projectId, text } : [];
  });

  transaction(() => {
    for (const { eventId, projectId, text } of messages) queueChatMessage(eventId, projectId, text.duplicateKey);
    recordChatCursor(last.id);
  });
}

export function chatDeliveries(): PendingDelivery[] {
  return nextChatMessages().map((message) => ({
    receiver: `chat ${message.projectId}`,
    dueAt: message.nextTryAt,
    isReceiverUp: message.failureCount === 0,
    run: (cancel) => send(message, cancel),
  }));
}

async function send({ eventId, projectId, failureCount }: ChatMessage, cancel: AbortSignal): Promise<void> {
  const text = textIfRecent(getEvent(eventId));
  if (text === undefined) return deleteChatMessage(eventId);

  const config = configIfValid(projectId);
  const workspace = getProject(projectId).root;
  const delivery = config && (await notifyProject(cancel, text.notification, { workspace, config }));
  if (cancel.aborted) return;

  // One channel is enough: a retry for the others would send it to that one twice.
  if (delivery !== undefined && delivery.delivered.length > 0) recordChatSent(eventId);
  else recordChatFailure(eventId, Date.now() + backoffMs(failureCount));
}

function textIfRecent(event: PipelineEvent): ChatText | undefined {
  return Date.now() - Date.parse(event.timestamp) < OLDEST_EVENT_MS ? chatTextOf(event) : undefined;
}

/** While the configuration is broken, messages are kept until it is corrected. */
function isWanted({ event_type: type }: PipelineEvent, config: Config | undefined): boolean {
  if (config === undefined) return true;
  return hasChannel(config) && !(type === 'review:ready' && config.pipeline.approval === 'auto');
}

/** Every command in a project reports its broken configuration, so it is not reported here. */
function configIfValid(projectId: string): Config | undefined {
  return orUndefined(() => configOf(getProject(projectId)));
}
