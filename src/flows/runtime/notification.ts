import path from 'node:path';
import { CONFIG_FILE, type Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { settingHint } from '../../config/worker-edits.ts';
import { configFoldersOf, type Location, locate } from '../../git/locate.ts';
import { recordNotification } from '../../ledger/events.ts';
import { KEY_VARIABLE } from '../../notify/channels/serverchan.ts';
import { channelsOf } from '../../notify/channels.ts';
import { composeNotification } from '../../notify/notification.ts';
import { redactorsFor } from '../../notify/redaction.ts';
import { type NotificationReport, sendNotification } from '../../notify/send.ts';
import { rememberProject } from '../../project/identity.ts';
import { unique } from '../../system/collections.ts';
import { orUndefined, usageError } from '../../system/errors.ts';
import type { FlowObserver } from './driver.ts';

export interface NotificationText {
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
export async function notifyProject(
  signal: AbortSignal | undefined,
  text: NotificationText,
  { workspace, config }: NotifyingProject,
): Promise<NotificationReport> {
  const { tree, root } = locateAnyway(workspace);
  const channels = channelsOf(config.notify);
  const cancel = signal ?? new AbortController().signal;

  // Until the title has been redacted, it is not fit to be stored.
  let title = '';
  let delivery: NotificationReport;
  try {
    const redactors = redactorsFor(config, channels, unique([workspace, tree, root]));
    const unredacted = { ...text, project: projectName(workspace), workspace };
    const notification = composeNotification(unredacted, redactors.text);
    title = notification.title;
    delivery = await sendNotification(notification, channels, { cwd: workspace, redactor: redactors.replies, cancel });
  } catch {
    // Not the error itself, which may quote a secret.
    const error = 'Its text could not be redacted. Check that the .env files can be read.';
    delivery = { delivered: [], failures: channels.map(({ label }) => ({ channel: label, error })) };
  }

  try {
    recordNotification(rememberProject(workspace), { status: text.status, title, ...delivery });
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
  return orUndefined(() => locate(workspace)) ?? { tree: workspace, git: null, root: workspace };
}

/** Sends one notification by hand, through the channels of the project around `folder`. */
export async function notify(folder: string, text: NotificationText, observer: FlowObserver) {
  for (const part of ['title', 'message'] as const) {
    if (text[part].trim() === '')
      throw usageError('USAGE', `--${part} is empty.`, 'Say what has happened, and repeat the command.');
  }

  const { tree: workspace } = locate(folder);
  const { config, warnings } = loadConfig(configFoldersOf(folder));
  for (const warning of warnings) observer.onWarning?.(warning);

  if (!hasChannel(config)) {
    throw usageError(
      'NO_CHANNEL',
      'No notification channel is set, so nothing was sent.',
      settingHint(config, `Add one to "notify" in ${CONFIG_FILE}, or set ${KEY_VARIABLE}. See docs/notifications.md.`),
    );
  }
  return notifyProject(observer.signal, text, { workspace, config });
}
