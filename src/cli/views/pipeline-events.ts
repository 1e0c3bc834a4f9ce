import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import type { ListedWebhook, RegisteredWebhook, WebhookHealth } from '../../flows/pipeline/outbox/webhooks.ts';
import type { PipelineEvent } from '../../ledger/pipeline/events.ts';
import { findProject } from '../../ledger/pipeline/projects.ts';
import { oneLine, plural } from '../../system/text.ts';
import { FAIL, labelled, PASS, style } from './style.ts';

const NO_WEBHOOKS = 'No webhooks. Add one with: agentctl pipeline webhook add <url>';

export function eventLine(event: PipelineEvent, withProject: boolean): string {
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
export function registeredView(hook: RegisteredWebhook, withSecret: boolean): string {
  const heading = `${hook.created ? 'Registered' : 'Updated'} webhook ${hook.webhook_id} (${hook.url}).`;
  const secret = withSecret && [oneLine(hook.secret, hook.secret.length), 'Keep it: no list shows it.'];
  return [heading, filtersView(hook), labelled([['Secret', secret]])].filter(Boolean).join('\n');
}

export function webhooksView({ webhooks }: { webhooks: ListedWebhook[] }): string {
  return webhooks.map((hook) => `${headingOf(hook)}\n${filtersView(hook)}`).join('\n\n') || NO_WEBHOOKS;
}

export function healthView({ webhooks }: { webhooks: WebhookHealth[] }): string {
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
