import type { Redactor } from '../evidence/redact.ts';
import { timestamp } from '../system/clock.ts';
import { firstBytes, oneLine, printable } from '../system/text.ts';

/** What is sent. Its text is printable and redacted already; a channel cuts it to its own limits. */
export interface Notification {
  status: 'done' | 'blocked' | 'stopped';
  title: string;
  /** Markdown. */
  message: string;
  /** The message's first line. */
  short: string;
  /** The name of the project's folder. */
  project: string;
  workspace: string;
  /** The same for every try, so that a receiver can tell a repeat. */
  sentAt: string;
}

/** Also within what one environment variable can hold, on every platform. */
const MESSAGE_BYTES = 32_000;

const CUT_MARK = '\n[cut]';

/** Redacts before it cuts, since half a secret is no longer recognised. */
export function composeNotification(draft: Omit<Notification, 'short' | 'sentAt'>, redactor: Redactor): Notification {
  const clean = (text: string) => redactor.text(printable(text)).trim();
  const title = oneLine(clean(draft.title)) || draft.status;
  const message = cutToBytes(MESSAGE_BYTES, clean(draft.message)) || title;

  return {
    status: draft.status,
    title,
    short: oneLine(message.split('\n', 1).join().replace(/^#+ /, '')),
    message,
    project: clean(draft.project),
    workspace: clean(draft.workspace),
    sentAt: timestamp(),
  };
}

/** At most `bytes` of UTF-8, ending in `[cut]` if the text was longer. */
export function cutToBytes(bytes: number, text: string): string {
  return Buffer.byteLength(text) <= bytes ? text : `${firstBytes(text, bytes - CUT_MARK.length)}${CUT_MARK}`;
}

export interface SendOptions {
  cwd: string;
  timeoutSeconds: number;
  cancel: AbortSignal;
}

/** How one kind of channel sends. */
export interface Transport {
  /** Its address and its key. */
  secrets: string[];
  /** One try. Returns what went wrong, which may hold secrets, or null. */
  send(notification: Notification, options: SendOptions): Promise<SendFailure | null>;
}

export interface SendFailure {
  cause: string;
  /** The HTTP status, if that is why it failed. */
  status?: number;
  /** What the server or the command said: untrusted, and not redacted yet. */
  said?: string;
}

/** A channel that is configured in a way that cannot work, so that nothing is tried. */
export interface UnusableChannel {
  secrets: string[];
  /** The cause and the next step, free of secrets. */
  problem: string;
}

export type Channel = (Transport | UnusableChannel) & {
  /** Free of secrets. Even a host's name can be one, so this is the kind, with a number if there are several. */
  label: string;
  timeoutSeconds: number;
};
