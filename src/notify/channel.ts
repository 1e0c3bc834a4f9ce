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

export interface Attempt {
  cwd: string;
  timeoutSeconds: number;
  cancel: AbortSignal;
}

/** How one kind of channel sends. */
export interface Transport {
  /** Its address and its key. */
  secrets: string[];
  /** One try. Returns what went wrong, which may hold secrets, or null. */
  send(notification: Notification, attempt: Attempt): Promise<Setback | null>;
}

export interface Setback {
  cause: string;
  /** The HTTP status, if that was the trouble. */
  status?: number;
  /** What the other side said: untrusted, and not redacted yet. */
  said?: string;
}

/** A channel that is asked for, and that no try could make work. */
export interface Unusable {
  secrets: string[];
  /** The cause and the next step, free of secrets. */
  problem: string;
}

export type Channel = (Transport | Unusable) & {
  /** Free of secrets. Even a host's name can be one, so this is the kind, with a number if there are several. */
  label: string;
  timeoutSeconds: number;
};
