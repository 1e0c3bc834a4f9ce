import type { Notification } from './notification.ts';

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
