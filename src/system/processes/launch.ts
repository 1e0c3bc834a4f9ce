import type { Readable } from 'node:stream';

export type OutputStream = 'stdout' | 'stderr';

/** A program to run to its end. */
export interface Program {
  command: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  /** Standard input, which is closed afterwards. Without it there is none. */
  input?: string | Readable;
  /** Limits count waking time only. */
  timeoutSeconds: number;
  /** How long it may go without output. */
  idleSeconds?: number;
  /** Work that is done on its behalf, and that it waits for in silence, counts as output. */
  msSinceBusy?(): number;
  /** Dismisses a program that has nothing more to give, with a short grace. It then reads as stopped by `request`. */
  stop?: AbortSignal;
  /** Asks it to stop in its own protocol. It has a moment to exit before the first signal. */
  askToStop?: (() => void) | undefined;
  /** Whether to kill it outright at a time limit, because it would throw its work away if it were asked to stop. */
  isKilledAtLimit?: (() => boolean) | undefined;
  /** Text in the order written, per stream, in pieces of any size. */
  onOutput(stream: OutputStream, text: string): void;
}

export interface Ending {
  /** Null when it died of a signal or never started. */
  exitCode: number | null;
  signal: string | null;
  /** Set when agentctl ended it. The exit code then says nothing about the work. */
  stoppedBy: 'deadline' | 'idle' | 'cancel' | 'request' | null;
  /** Why it could not be started. */
  startError: string | null;
  durationMs: number;
}

/**
 * How workers and checks start a program. The run supplies it, and adds what they share: the log, redaction and
 * cancellation. When it resolves, all output has been delivered and no process of the program is left.
 */
export type Launch = (program: Program) => Promise<Ending>;
