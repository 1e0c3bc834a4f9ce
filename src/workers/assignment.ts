import type { Access, TaskType } from '../contract/contract.ts';
import type { Warning } from '../system/errors.ts';
import type { AnswerReading } from './answer/answer.ts';
import type { HookSettings } from './hook-settings.ts';
import type { TokenUsage, Worker, WorkerFailure } from './worker.ts';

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
}

export interface WorkerProgress {
  sessionId?: string;
  usage?: TokenUsage;
  /** One short line for a person: "Running npm test", "Editing src/a.ts". */
  activity?: string;
}

export interface WorkerOutcome {
  /** Null when it never started, died of a signal, or was dismissed after its last word. */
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
