import { createHmac } from 'node:crypto';
import { transaction } from '../../../ledger/database.ts';
import { type PipelineEvent, selectedEvents } from '../../../ledger/pipeline/events.ts';
import { allWebhooks, findWebhook, saveWebhook, type Webhook } from '../../../ledger/pipeline/outbox.ts';
import { type PostRequest, post } from '../../../notify/http.ts';
import type { SendFailure } from '../../../notify/notification.ts';
import { timestamp } from '../../../system/clock.ts';
import { homePath } from '../../../system/home.ts';
import { emit } from '../events.ts';
import { decideRetry, isHealthy, type PendingDelivery } from './retries.ts';

const TIMEOUT_SECONDS = 10;

/** A command waits through this many failed tries. After that the endpoint is probably down, though not yet unhealthy. */
const TRIES_WORTH_WAITING_FOR = 3;

export function webhookDeliveries(): PendingDelivery[] {
  return allWebhooks().flatMap((hook) =>
    selectedEvents(hook, hook.cursor, 1).map((event) => ({
      receiver: `webhook ${hook.id}`,
      dueAt: hook.nextTryAt,
      isReceiverUp: isHealthy(hook) && hook.failedTries < TRIES_WORTH_WAITING_FOR,
      async run(cancel) {
        const options = { cwd: homePath(), timeoutSeconds: TIMEOUT_SECONDS, cancel };
        const failure = await post(requestFor(hook, event), options);
        if (!cancel.aborted) recordTry(hook.id, event, failure);
      },
    })),
  );
}

/** The request is byte for byte the same on every try. */
function requestFor({ id, url, secret }: Webhook, event: PipelineEvent): PostRequest {
  const { event_type, project_id } = event;
  const body = JSON.stringify({ webhook_id: id, event_type, project_id, payload: event, timestamp: event.timestamp });

  const headers = {
    'Content-Type': 'application/json',
    'X-Webhook-Id': id,
    'X-Webhook-Event': event_type,
    'X-Webhook-Delivery': `${id}-${event.id}`,
    'X-Webhook-Signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  return { url, headers, body };
}

function recordTry(id: string, event: PipelineEvent, failure: SendFailure | null): void {
  transaction(() => {
    // It may have been changed or removed while the request was under way.
    const hook = findWebhook(id);
    if (hook === undefined) return;

    const { event: eventState, failedTries, failureCount, delayMs } = decideRetry(hook, failure);
    saveWebhook({
      ...hook,
      failedTries,
      failureCount,
      cursor: eventState === 'kept' ? hook.cursor : Math.max(hook.cursor, event.id),
      refused: hook.refused + (eventState === 'refused' ? 1 : 0),
      nextTryAt: delayMs === 0 ? 0 : Date.now() + delayMs,
      // The endpoint's reply is not stored, since it may repeat the secret parts of its address.
      lastError: failure?.cause ?? null,
      lastDeliveredAt: eventState === 'delivered' ? timestamp() : hook.lastDeliveredAt,
    });

    if (isHealthy(hook) && !isHealthy({ failureCount }))
      emit('system:webhook_unhealthy', {}, { webhook_id: id, failure_count: failureCount });
  });
}
