import type { Redactor } from '../evidence/redact.ts';
import { sleep } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { oneLine, printable } from '../system/text.ts';
import type { Channel, Notification, Setback } from './channel.ts';

export interface Delivery {
  /** Channel labels, secret-free. */
  delivered: string[];
  failures: { channel: string; error: string }[];
}

export interface Circumstances {
  cwd: string;
  /** For whatever goes into an error. */
  redactor: Redactor;
  cancel: AbortSignal;
}

const TRIES = 3;
const DELAY_MS = 1000;

/** Tries every channel at once, each up to three times. */
export async function deliver(
  notification: Notification,
  channels: readonly Channel[],
  circumstances: Circumstances,
): Promise<Delivery> {
  const outcomes = await Promise.all(
    channels.map(async (channel) => ({
      channel: channel.label,
      error: await persist(notification, channel, circumstances),
    })),
  );

  return {
    delivered: outcomes.filter(({ error }) => error === null).map(({ channel }) => channel),
    failures: outcomes.flatMap(({ channel, error }) => (error === null ? [] : { channel, error })),
  };
}

/** Returns the last try's error, or null. */
async function persist(
  notification: Notification,
  channel: Channel,
  { cwd, redactor, cancel }: Circumstances,
): Promise<string | null> {
  if ('problem' in channel) return channel.problem;

  for (let tries = 1; !cancel.aborted; tries++) {
    const setback = await channel
      .send(notification, { cwd, timeoutSeconds: channel.timeoutSeconds, cancel })
      .catch((error): Setback => ({ cause: 'it could not be sent', said: messageOf(error) }));
    if (setback === null) return null;

    if (tries === TRIES && !cancel.aborted) {
      const said = oneLine(redactor.text(printable(setback.said ?? '')));
      return `After ${TRIES} tries, ${setback.cause}${said === '' ? '.' : `: ${said}`}`;
    }
    await sleep(DELAY_MS, undefined, { signal: cancel }).catch(() => {});
  }
  return 'Interrupted before it was delivered.';
}
