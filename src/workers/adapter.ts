import type { Readable } from 'node:stream';
import type { OutputStream, ProgramExit } from '../system/processes/launch.ts';
import type { Assignment } from './assignment.ts';
import type { TokenUsage, WorkerFailure } from './worker.ts';

/** Builds the command line for one kind of worker, and turns its output into events. It starts and judges nothing. */
export interface Adapter {
  invoke(assignment: Assignment): Invocation;
  listen(assignment: Assignment, emit: Emit): Listener;
  /** Only for an agent that reports no error when it is told to resume a conversation and cannot. */
  canResume?(sessionId: string, assignment: Assignment, ask: Ask): Promise<boolean>;
}

/** Runs the worker's program with arguments that call no model. Gives what it printed, or null if it failed. */
export type Ask = (args: string[]) => Promise<string | null>;

export interface Invocation {
  /** What follows the worker's program, the worker's own `args` included. */
  args: string[];
  /** Absent when the listener supplies it. */
  input?: string;
  env?: Record<string, string>;
  /** Content by absolute path, written before the start. */
  files?: Record<string, string>;
  /** The agent was told the time limit, so agentctl steps in only `graceSeconds` later. */
  keepsDeadline?: boolean;
}

export interface Listener {
  write(stream: OutputStream, text: string): void;
  end(exit: ProgramExit): void | Promise<void>;
  /** These three are passed on as the fields of the same name in `Program`. */
  input?: Readable;
  askToStop?(): void;
  isKilledAtLimit?(): boolean;
}

export type Emit = (event: WorkerEvent) => void;

/** An event replaces the earlier one of its type. */
export type WorkerEvent =
  | { type: 'session'; id: string }
  /** `edits` are the files that a tool call writes, and `command` is the shell command that it runs. */
  | { type: 'activity'; text: string; edits?: string[] | undefined; command?: string | undefined }
  /** The total of this run so far. */
  | { type: 'usage'; usage: TokenUsage }
  /** `isExcerpt`: the output was too long to keep whole. */
  | { type: 'answer'; output: string | object; isExcerpt?: boolean }
  /** Tools that the agent was not allowed to use. */
  | { type: 'denied'; tools: string[] }
  /** The agent has failed or has no hope of succeeding, and need not be waited for. */
  | { type: 'failure'; failure: WorkerFailure }
  /** What it wrote to standard error when it refused to start. */
  | { type: 'startup-error'; text: string }
  /** The agent goes on working after a `failure` or `finished` event, which then no longer counts. */
  | { type: 'continued' }
  /** The agent has finished its turn. `exitsWithError`: a non-zero exit is to be expected, and is no crash. */
  | { type: 'finished'; exitsWithError?: boolean };
