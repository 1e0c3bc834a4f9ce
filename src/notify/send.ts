import type { Redactor } from '../evidence/redact.ts';
import { sleep } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { oneLine, printable } from '../system/text.ts';
import type { Channel, Notification, SendFailure } from './notification.ts';

export interface NotificationReport {
  /** The labels of the channels that took it. */
  delivered: string[];
  failures: { channel: string; error: string }[];
}

interface NotifyOptions {
  cwd: string;
  /** Applied to what a server or a command said, before that goes into an error. */
  redactor: Redactor;
  cancel: AbortSignal;
}

const TRIES = 3;
const DELAY_MS = 1000;

/** Tries every channel at once, each up to three times. */
export async function sendNotification(
  notification: Notification,
  channels: readonly Channel[],
  { cwd, redactor, cancel }: NotifyOptions,
): Promise<NotificationReport> {
  /** Returns the last try's error, or null. */
  async function sendWithRetries(channel: Channel): Promise<string | null> {
    if ('problem' in channel) return channel.problem;

    for (let tries = 1; !cancel.aborted; tries++) {
      const failure = await channel
        .send(notification, { cwd, timeoutSeconds: channel.timeoutSeconds, cancel })
        .catch((error): SendFailure => ({ cause: 'it could not be sent', said: messageOf(error) }));
      if (failure === null) return null;

      if (tries === TRIES && !cancel.aborted) {
        const said = oneLine(redactor.text(printable(failure.said ?? '')));
        return `After ${TRIES} tries, ${failure.cause}${said === '' ? '.' : `: ${said}`}`;
      }
      await sleep(DELAY_MS, undefined, { signal: cancel }).catch(() => {});
    }
    return 'Interrupted before it was delivered.';
  }

  const outcomes = await Promise.all(
    channels.map(async (channel) => ({ channel: channel.label, error: await sendWithRetries(channel) })),
  );
  return {
    delivered: outcomes.filter(({ error }) => error === null).map(({ channel }) => channel),
    failures: outcomes.flatMap(({ channel, error }) => (error === null ? [] : { channel, error })),
  };
}
