import { randomBytes } from 'node:crypto';
import { isWebAddress } from '../../../config/notify.ts';
import { transaction } from '../../../ledger/database.ts';
import { countSelectedEvents, lastEventId, selectedEvents } from '../../../ledger/pipeline/events.ts';
import { allWebhooks, deleteWebhook, saveWebhook, type Webhook } from '../../../ledger/pipeline/webhooks.ts';
import { timestamp } from '../../../system/clock.ts';
import { usageError } from '../../../system/errors.ts';
import { newId } from '../../../system/id.ts';
import { oneLine } from '../../../system/text.ts';
import { projectNamed } from '../projects.ts';
import { isSameEndpoint, parseAddress, shownAddress } from './address.ts';
import { resumeDeliveries } from './courier.ts';
import { knownTypes } from './event-types.ts';
import { isHealthy } from './retries.ts';

export interface Registration {
  url: string;
  /** With none, every type; and likewise every project. */
  types?: string[] | undefined;
  /** Ids or names. */
  projects?: string[] | undefined;
  secret?: string | undefined;
}

/** As it is published: in snake case, and free of secrets. */
export interface ListedWebhook {
  webhook_id: string;
  url: string;
  event_types: string[];
  project_ids: string[];
  healthy: boolean;
  created_at: string;
}

export interface RegisteredWebhook extends ListedWebhook {
  secret: string;
  /** False when the URL was registered already. */
  created: boolean;
}

export interface WebhookHealth extends Pick<ListedWebhook, 'webhook_id' | 'url' | 'healthy'> {
  failure_count: number;
  pending_events: number;
  refused_events: number;
  last_error: string | null;
  last_delivered_at: string | null;
  next_try_at: string | null;
}

/** The same URL again keeps its id, its undelivered events and, unless one is given, its secret. It is tried at once. */
export function registerWebhook({ url: given, types = [], projects = [], secret }: Registration): RegisteredWebhook {
  const url = parseAddress(given);
  const selection = {
    types: knownTypes(types),
    projectIds: [...new Set(projects.map((name) => projectNamed(name).id))],
  };
  if (secret?.trim() === '') throw usageError('USAGE', 'The secret is empty.', 'Leave it out to have one generated.');

  const registered = transaction(() => {
    const known = allWebhooks().find((hook) => isSameEndpoint(hook.url, url));
    const hook: Webhook = {
      id: newId(),
      refused: 0,
      lastDeliveredAt: null,
      createdAt: timestamp(),
      ...known,
      ...selection,
      url,
      secret: secret ?? known?.secret ?? randomBytes(32).toString('hex'),
      cursor: startFor(known),
      failedTries: 0,
      failureCount: 0,
      nextTryAt: 0,
      lastError: null,
    };
    saveWebhook(hook);
    return { ...listed(hook), secret: hook.secret, created: known === undefined };
  });

  resumeDeliveries();
  return registered;
}

/** By its id or its URL. Its undelivered events are given up. */
export function unregisterWebhook(name: string): { success: true; webhook_id: string; url: string } {
  const isAddress = isWebAddress(name.trim());
  const hook = allWebhooks().find(({ id, url }) => id === name || (isAddress && isSameEndpoint(url, name)));
  if (hook === undefined) {
    const subject = name.includes('/') ? 'that URL' : `the id "${oneLine(name)}"`;
    throw usageError(
      'WEBHOOK_NOT_FOUND',
      `No webhook has ${subject}.`,
      'List them with: agentctl pipeline webhook list',
    );
  }

  deleteWebhook(hook.id);
  return { success: true, webhook_id: hook.id, url: shownAddress(hook.url) };
}

export function listWebhooks(): { webhooks: ListedWebhook[] } {
  return { webhooks: allWebhooks().map(listed) };
}

export function webhookHealth(): { webhooks: WebhookHealth[] } {
  resumeDeliveries();
  return { webhooks: allWebhooks().map(healthOf) };
}

/** The present, or just before the first event that is still owed: a wider filter is no request for the past. */
function startFor(known: Webhook | undefined): number {
  const [owed] = known === undefined ? [] : selectedEvents(known, known.cursor, 1);
  return owed === undefined ? lastEventId() : owed.id - 1;
}

function listed(hook: Webhook): ListedWebhook {
  return {
    webhook_id: hook.id,
    url: shownAddress(hook.url),
    event_types: hook.types,
    project_ids: hook.projectIds,
    healthy: isHealthy(hook),
    created_at: hook.createdAt,
  };
}

function healthOf(hook: Webhook): WebhookHealth {
  const pending = countSelectedEvents(hook, hook.cursor);
  return {
    webhook_id: hook.id,
    url: shownAddress(hook.url),
    healthy: isHealthy(hook),
    failure_count: hook.failureCount,
    pending_events: pending,
    refused_events: hook.refused,
    last_error: hook.lastError,
    last_delivered_at: hook.lastDeliveredAt,
    next_try_at: pending > 0 && hook.nextTryAt > 0 ? new Date(hook.nextTryAt).toISOString() : null,
  };
}
