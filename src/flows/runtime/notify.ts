import { CONFIG_FILE } from '../../config/file.ts';
import { settingHint } from '../../config/hint.ts';
import { loadConfig } from '../../config/load.ts';
import { configFoldersOf, locate } from '../../git/locate.ts';
import { KEY_VARIABLE } from '../../notify/send-key.ts';
import { usageError } from '../../system/errors.ts';
import { type Announcement, announceUntil, type Delivery, hasChannel } from './announce.ts';
import type { FlowObserver } from './driver.ts';

/** Sends one notification by hand, through the channels of the project around `folder`. */
export async function notify(folder: string, announcement: Announcement, observer: FlowObserver): Promise<Delivery> {
  for (const part of ['title', 'message'] as const) {
    if (announcement[part].trim() === '')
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
  return announceUntil(observer.signal, announcement, { workspace, config });
}
