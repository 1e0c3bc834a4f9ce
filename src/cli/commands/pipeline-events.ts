import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import { followEvents, readEvents } from '../../flows/pipeline/outbox/feed.ts';
import type { ListedWebhook, RegisteredWebhook, WebhookHealth } from '../../flows/pipeline/outbox/webhooks.ts';
import * as outbox from '../../flows/pipeline/outbox/webhooks.ts';
import { projectAt } from '../../flows/pipeline/projects.ts';
import type { PipelineEvent } from '../../ledger/pipeline/events.ts';
import { findProject } from '../../ledger/pipeline/projects.ts';
import { oneLine, plural } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, print, printJson, tell } from '../output.ts';
import { untilInterrupted } from '../signals.ts';
import { FAIL, labelled, PASS, style } from '../views/style.ts';

const NO_WEBHOOKS = 'No webhooks. Add one with: agentctl pipeline webhook add <url>';

interface EventsInput extends CommonInput {
  follow?: boolean;
  cursor?: number;
  type?: string[];
  limit?: number;
  allProjects?: boolean;
}

export async function events({ follow, cursor, type, limit, allProjects = false, json }: EventsInput): Promise<void> {
  const query = { projectId: allProjects ? undefined : projectAt(process.cwd()).id, types: type, cursor, limit };

  if (follow) {
    return untilInterrupted(async (interruption) => {
      const readerGone = new AbortController();
      process.stdout.once('error', () => readerGone.abort());

      for await (const event of followEvents(query, AbortSignal.any([interruption, readerGone.signal])))
        present(json, event, () => eventLine(event, allProjects));
    });
  }

  const page = readEvents(query);
  if (json) printJson(page);
  else if (page.events.length === 0) tell('No events.');
  else print(page.events.map((event) => eventLine(event, allProjects)).join('\n'));

  if (page.has_more && !json) tell(`There are more. Go on with: --cursor ${page.next_cursor}`);
}

type WebhookInput = CommonInput & { url: string; type?: string[]; project?: string[]; secret?: string };

export function addWebhook({ url, type, project, secret, json }: WebhookInput): void {
  const chosen = secret ?? (process.env.AGENTCTL_WEBHOOK_SECRET || undefined);
  const hook = outbox.registerWebhook({ url, types: type, projects: project, secret: chosen });

  present(json, hook, () => registeredView(hook, chosen === undefined));
}

export function removeWebhook({ webhook, json }: CommonInput & { webhook: string }): void {
  present(json, outbox.unregisterWebhook(webhook), ({ webhook_id, url }) => `Removed webhook ${webhook_id} (${url}).`);
}

export function showWebhooks({ json }: CommonInput): void {
  present(json, outbox.listWebhooks(), webhooksView);
}

export function showHealth({ json }: CommonInput): void {
  present(json, outbox.webhookHealth(), healthView);
}

function eventLine(event: PipelineEvent, withProject: boolean): string {
  const { id, event_type, timestamp, project_id, project_title, ...rest } = event;
  const { task_id, task_title, session_id, plan_title, old_status, new_status, ...details } = rest;

  const subject =
    typeof task_id === 'string'
      ? labelOf({ id: task_id, title: task_title ?? '' })
      : typeof session_id === 'string' && planLabelOf({ id: session_id, title: plan_title ?? '' });

  const parts = [
    style.dim(`${id}  ${localTime(timestamp)}`),
    withProject && oneLine(project_title ?? ''),
    event_type,
    subject,
    new_status !== undefined && `${old_status} -> ${new_status}`,
    ...Object.entries(details).map(([name, value]) => value !== null && `${name}: ${oneLine(String(value))}`),
  ];
  return parts.filter(Boolean).join('  ');
}

/** A secret that the user chose is not echoed. */
function registeredView(hook: RegisteredWebhook, withSecret: boolean): string {
  const heading = `${hook.created ? 'Registered' : 'Updated'} webhook ${hook.webhook_id} (${hook.url}).`;
  const secret = withSecret && [oneLine(hook.secret, hook.secret.length), 'Keep it: no list shows it.'];
  return [heading, filtersView(hook), labelled([['Secret', secret]])].filter(Boolean).join('\n');
}

function webhooksView({ webhooks }: { webhooks: ListedWebhook[] }): string {
  return webhooks.map((hook) => `${headingOf(hook)}\n${filtersView(hook)}`).join('\n\n') || NO_WEBHOOKS;
}

function healthView({ webhooks }: { webhooks: WebhookHealth[] }): string {
  const detailsOf = (hook: WebhookHealth) =>
    labelled([
      ['Pending', plural(hook.pending_events, 'event')],
      ['Refused', hook.refused_events > 0 && plural(hook.refused_events, 'event')],
      ['Failed', hook.failure_count > 0 && `${plural(hook.failure_count, 'delivery', 'deliveries')} in a row`],
      ['Last error', hook.last_error],
      ['Next try', hook.next_try_at && localTime(hook.next_try_at)],
      ['Last success', hook.last_delivered_at === null ? 'never' : localTime(hook.last_delivered_at)],
    ]);
  return webhooks.map((hook) => `${headingOf(hook)}\n${detailsOf(hook)}`).join('\n\n') || NO_WEBHOOKS;
}

function headingOf({ webhook_id, url, healthy }: ListedWebhook | WebhookHealth): string {
  return `${healthy ? PASS : FAIL} ${webhook_id} (${url})  ${healthy ? 'healthy' : 'unhealthy'}`;
}

function filtersView({ event_types, project_ids }: ListedWebhook): string {
  const projects = project_ids.map((id) => oneLine(findProject(id)?.name ?? id));
  return labelled([
    ['Events', event_types.join(', ') || 'all'],
    ['Projects', projects.join(', ') || 'all'],
  ]);
}

function localTime(timestamp: string): string {
  const time = new Date(timestamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}
