import path from 'node:path';
import type { Readable } from 'node:stream';
import which from 'which';

export type OutputStream = 'stdout' | 'stderr';

/** A program to run to its end. */
export interface Program {
  command: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  /** Standard input, which is closed afterwards. Without it there is none. */
  input?: string | Readable;
  /** Time during which the machine sleeps does not count, here or in `idleSeconds`. */
  timeoutSeconds: number;
  /** How long it may go without output. */
  idleSeconds?: number;
  /** How long ago something else, such as a hook, last worked for the program. Waiting for that is not being idle. */
  msSinceBusy?(): number;
  /** Stops a program whose work is done, with a short grace period. Its `stoppedBy` is then `request`. */
  stop?: AbortSignal;
  /** Asks it to stop in its own protocol. It has a moment to exit before the first signal. */
  askToStop?: (() => void) | undefined;
  /** Whether to kill it outright at a time limit, because it would throw its work away if it were asked to stop. */
  isKilledAtLimit?: (() => boolean) | undefined;
  /** Text in the order written, per stream, in pieces of any size. */
  onOutput(stream: OutputStream, text: string): void;
}

export interface ProgramExit {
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
export type Launch = (program: Program) => Promise<ProgramExit>;

/** Where a program is, as a shell in `cwd` would find it (`.cmd` shims included). Starts nothing. */
export function findProgram(name: string, cwd = process.cwd(), env = process.env): string | undefined {
  const target = /[\\/]/.test(name) ? path.resolve(cwd, name) : name;
  return which.sync(target, { nothrow: true, path: env.PATH ?? env.Path ?? '' }) ?? undefined;
}
