import type { Readable } from 'node:stream';
import type { Access, TaskType } from '../contract/contract.ts';
import type { Warning } from '../system/errors.ts';
import type { OutputStream, ProgramExit } from '../system/processes/launch.ts';
import type { AnswerReading } from './answer/answer.ts';
import type { HookSettings } from './hook-settings.ts';
import type { TokenUsage, Worker, WorkerFailure } from './worker.ts';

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

/** What an adapter reads in its agent's output. A later `session`, `usage` or `answer` replaces the earlier one. */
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

/** One piece of work for one worker. */
export interface Assignment {
  worker: Worker;
  /** Decides the form of the answer. */
  taskType: TaskType;
  access: Access;
  prompt: string;
  cwd: string;
  /** The runner's, with the `AGENTCTL_*` variables set. The worker's own settings are applied on top. */
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  graceSeconds: number;
  idleSeconds: number | null;
  /** `usageSoFar` is what earlier runs of that conversation used, if known. */
  resume: { sessionId: string; usageSoFar: TokenUsage | null } | null;
  /** Whether the contract lets the worker change this file, named from `cwd` with forward slashes. */
  mayWrite(path: string): boolean;
  /** Exists, and lies outside the workspace. */
  scratchFolder: string;
  /** To be activated for this call alone. Only for a worker that `runsHooks`. */
  hooks?: HookSettings | undefined;
  /** It runs in agentctl's sandbox. */
  isSandboxed?: boolean;
}

export interface WorkerProgress {
  sessionId?: string;
  usage?: TokenUsage;
  /** One short line for a person: "Running npm test", "Editing src/a.ts". */
  activity?: string;
}

export interface WorkerOutcome {
  /** Null when it never started, died of a signal, or was stopped after it had answered. */
  exitCode: number | null;
  sessionId: string | null;
  usage: TokenUsage;
  failure: WorkerFailure | null;
  /** Null after a cancellation, after a failure with no answer, and for the worker `none`. */
  answer: AnswerReading | null;
  /** The files that its events name as written or removed, from its folder. */
  writtenFiles: string[];
  warnings: Warning[];
}
