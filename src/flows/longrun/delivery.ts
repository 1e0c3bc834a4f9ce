import { appendEntry, removeEntries } from '../../notebook/notebook.ts';
import type { NotificationReport } from '../../notify/send.ts';
import { oneLine } from '../../system/text.ts';

const DELIVERY_ENTRY = /^## Notification, .*\s+Delivery blocker: .*[\r\n]*/gm;

/** `blockers.md` tells only of the latest notification, and only if channels were set and none of them took it. */
export function recordDelivery(notes: string, notification: NotificationReport, at: string): void {
  removeDeliveryBlockers(notes);
  const blocker = notification.failures.length > 0 && deliveryBlocker(notification);
  if (blocker) appendEntry(notes, 'blockers.md', `## Notification, ${at}\n\n${oneLine(blocker, 2000)}`);
}

export function removeDeliveryBlockers(notes: string): void {
  removeEntries(notes, 'blockers.md', DELIVERY_ENTRY);
}

/** Why nobody was notified. Null if any channel accepted the notification. */
export function deliveryBlocker({ delivered, failures }: NotificationReport): string | null {
  if (delivered.length > 0) return null;
  if (failures.length === 0)
    return 'No channel is set. To be notified, set SCT_SENDKEY, or `notify` in agentctl.config.json.';
  return `Delivery blocker: the notification was not delivered (${describeFailures(failures)}).`;
}

export function describeFailures(failures: NotificationReport['failures']): string {
  return failures.map(({ channel, error }) => `${channel}: ${error}`).join('; ');
}
