import type { WorkerKind } from './kinds.ts';

/** The built-in worker that starts nothing, so that only the checks run. */
export const NO_WORKER = 'none';

/** A worker as chosen for one run. Plain data: it survives JSON. */
export interface Worker {
  name: string;
  kind: WorkerKind | typeof NO_WORKER;
  /** The program and its leading arguments. Null means the kind's usual program. */
  command: string[] | null;
  args: string[];
  model: string | null;
  env: Record<string, string>;
  unsetEnv: string[];
}

/** What one run used. Unknown is null, never zero. `input` includes `cachedInput`, and `output` includes reasoning. */
export interface TokenUsage {
  input: number | null;
  cachedInput: number | null;
  output: number | null;
  total: number | null;
  costUsd: number | null;
}

export const UNKNOWN_USAGE: TokenUsage = { input: null, cachedInput: null, output: null, total: null, costUsd: null };

export type WorkerFailureCode =
  | 'DEADLINE'
  | 'IDLE'
  | 'WORKER_NOT_FOUND'
  | 'WORKER_SETUP'
  | 'AUTH'
  | 'RATE_LIMIT'
  | 'PROVIDER_DOWN'
  | 'PERMISSION_DENIED'
  | 'WORKER_CRASHED';

export interface WorkerFailure {
  code: WorkerFailureCode;
  /** What happened, in a sentence or two. */
  message: string;
  /** How to fix it. */
  hint: string | null;
  /** For `RATE_LIMIT`, when known: an ISO timestamp. */
  resetAt: string | null;
}

/** What happened and how to fix it, as one text. */
export function describeFailure({ message, hint }: WorkerFailure): string {
  return `${message} ${hint ?? ''}`.trim();
}

/** These are codex's names, which scripts for long runs already use. */
export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];
