import path from 'node:path';
import type { Config } from '../../config/schema.ts';
import { type Location, locate } from '../../git/locate.ts';
import { recordNotification } from '../../ledger/notifications.ts';
import { channelsOf } from '../../notify/channels.ts';
import { compose } from '../../notify/compose.ts';
import { type Delivery, deliver } from '../../notify/deliver.ts';
import { redactorsFor } from '../../notify/redaction.ts';
import { rememberProject } from '../../project/identity.ts';

export type { Delivery };

export interface Announcement {
  status: 'done' | 'blocked' | 'stopped';
  /** Starts with the outcome and the project's name: ServerChan shows 32 characters. */
  title: string;
  /** Markdown; its first line serves as the short form. */
  message: string;
}

interface NotifyingProject {
  workspace: string;
  /** As it was loaded. A copy that has been through JSON, such as a stored plan's, has no channels. */
  config: Config;
}

export function hasChannel(config: Config): boolean {
  return channelsOf(config.notify).length > 0;
}

/** Tries every channel at once, and gives up on `signal`. Never throws. With no channel both lists are empty. */
export async function announceUntil(
  signal: AbortSignal | undefined,
  announcement: Announcement,
  { workspace, config }: NotifyingProject,
): Promise<Delivery> {
  const { tree, root } = locateAnyway(workspace);
  const channels = channelsOf(config.notify);
  const cancel = signal ?? new AbortController().signal;

  // Until the title has been redacted, it is not fit to be stored.
  let title = '';
  let delivery: Delivery;
  try {
    const redactors = redactorsFor(config, channels, [...new Set([workspace, tree, root])]);
    const notification = compose({ ...announcement, project: projectName(workspace), workspace }, redactors.text);
    title = notification.title;
    delivery = await deliver(notification, channels, { cwd: workspace, redactor: redactors.replies, cancel });
  } catch {
    // Not the error itself, which may quote a secret.
    const error = 'Its text could not be redacted. Check that the .env files can be read.';
    delivery = { delivered: [], failures: channels.map(({ label }) => ({ channel: label, error })) };
  }

  try {
    recordNotification(rememberProject(workspace), { status: announcement.status, title, ...delivery });
  } catch {
    // The notification may be about a ledger that cannot be written. The caller gets the outcome either way.
  }
  return delivery;
}

/** The name of the project's folder. */
export function projectName(workspace: string): string {
  const { root } = locateAnyway(workspace);
  return path.basename(root) || root;
}

/** A worker may have left the workspace unreadable. */
function locateAnyway(workspace: string): Location {
  try {
    return locate(workspace);
  } catch {
    return { tree: workspace, git: null, root: workspace };
  }
}
