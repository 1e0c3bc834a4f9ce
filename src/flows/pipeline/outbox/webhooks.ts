import { randomBytes } from 'node:crypto';
import { isWebAddress } from '../../../config/notify.ts';
import { transaction } from '../../../ledger/database.ts';
import { countSelectedEvents, lastEventId, selectedEvents } from '../../../ledger/pipeline/events.ts';
import { allWebhooks, deleteWebhook, saveWebhook, type Webhook } from '../../../ledger/pipeline/outbox.ts';
import { timestamp } from '../../../system/clock.ts';
import { unique } from '../../../system/collections.ts';
import { usageError } from '../../../system/errors.ts';
import { newId } from '../../../system/id.ts';
import { oneLine } from '../../../system/text.ts';
import { projectNamed } from '../projects.ts';
import { parseEventTypes } from './feed.ts';
import { isHealthy } from './retries.ts';
import { resumeDeliveries } from './webhook-sender.ts';

const HIDDEN = '***';
const TOKEN = /^(?=.*[\dA-Z]).{16,}$/;

interface Registration {
  url: string;
  /** An empty list means every type. So it does for `projects`. */
  types?: string[] | undefined;
  /** Ids or names. */
  projects?: string[] | undefined;
  secret?: string | undefined;
}

/** As it is published: in snake case, and free of secrets. */
export type ListedWebhook = ReturnType<typeof toListed>;

export interface RegisteredWebhook extends ListedWebhook {
  secret: string;
  /** False when the URL was registered already. */
  created: boolean;
}

export type WebhookHealth = ReturnType<typeof healthOf>;

/** The same URL again keeps its id, its undelivered events and, unless one is given, its secret. It is tried at once. */
export function registerWebhook({ url: given, types = [], projects = [], secret }: Registration): RegisteredWebhook {
  const url = parseAddress(given);
  const eventTypes = parseEventTypes(types);
  const projectIds = unique(projects.map((name) => projectNamed(name).id));
  if (secret?.trim() === '') throw usageError('USAGE', 'The secret is empty.', 'Leave it out to have one generated.');

  const registered = transaction(() => {
    const known = allWebhooks().find((hook) => isSameEndpoint(hook.url, url));
    const hook: Webhook = {
      id: newId(),
      refused: 0,
      lastDeliveredAt: null,
      createdAt: timestamp(),
      ...known,
      types: eventTypes,
      projectIds,
      url,
      secret: secret ?? known?.secret ?? randomBytes(32).toString('hex'),
      cursor: firstCursorOf(known),
      failedTries: 0,
      failureCount: 0,
      nextTryAt: 0,
      lastError: null,
    };
    saveWebhook(hook);
    return { ...toListed(hook), secret: hook.secret, created: known === undefined };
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
    const hint = 'List them with: agentctl pipeline webhook list';
    throw usageError('WEBHOOK_NOT_FOUND', `No webhook has ${subject}.`, hint);
  }

  deleteWebhook(hook.id);
  return { success: true, webhook_id: hook.id, url: maskedAddress(hook.url) };
}

export function listWebhooks(): { webhooks: ListedWebhook[] } {
  return { webhooks: allWebhooks().map(toListed) };
}

export function webhookHealth(): { webhooks: WebhookHealth[] } {
  resumeDeliveries();
  return { webhooks: allWebhooks().map(healthOf) };
}

/** Just before the first undelivered event, else now. Widening a webhook's filter does not send it past events. */
function firstCursorOf(known: Webhook | undefined): number {
  const [undelivered] = known === undefined ? [] : selectedEvents(known, known.cursor, 1);
  return undelivered === undefined ? lastEventId() : undelivered.id - 1;
}

function toListed(hook: Webhook) {
  return {
    webhook_id: hook.id,
    url: maskedAddress(hook.url),
    event_types: hook.types,
    project_ids: hook.projectIds,
    healthy: isHealthy(hook),
    created_at: hook.createdAt,
  };
}

function healthOf(hook: Webhook) {
  const pending = countSelectedEvents(hook, hook.cursor);
  return {
    webhook_id: hook.id,
    url: maskedAddress(hook.url),
    healthy: isHealthy(hook),
    failure_count: hook.failureCount,
    pending_events: pending,
    refused_events: hook.refused,
    last_error: hook.lastError,
    last_delivered_at: hook.lastDeliveredAt,
    next_try_at: pending > 0 && hook.nextTryAt > 0 ? new Date(hook.nextTryAt).toISOString() : null,
  };
}

/** The error does not quote the URL, since it may hold credentials. */
function parseAddress(text: string): string {
  if (!isWebAddress(text.trim())) {
    const hint = 'Write the whole address, starting with https:// or http://.';
    throw usageError('USAGE', "The webhook's URL is not a web address.", hint);
  }

  const address = new URL(text.trim());
  address.hash = '';
  return address.href;
}

/** A new password does not make it another endpoint. */
function isSameEndpoint(one: string, other: string): boolean {
  const endpointOf = ({ origin, pathname, search }: URL) => origin + pathname + search;
  return endpointOf(new URL(one)) === endpointOf(new URL(other));
}

/** The URL without its user, its password, its query, and any part of its path that looks like a token. */
function maskedAddress(url: string): string {
  const { protocol, username, password, host, pathname, search } = new URL(url);
  const path = pathname.split('/').map((part) => (TOKEN.test(part) ? HIDDEN : part));
  return `${protocol}//${username || password ? `${HIDDEN}@` : ''}${host}${path.join('/')}${search && `?${HIDDEN}`}`;
}
