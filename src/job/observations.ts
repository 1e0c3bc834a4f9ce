import path from 'node:path';
import type { CheckOutcome } from '../checks/run-check.ts';
import type { Proof } from '../evidence/result.ts';
import type { SandboxKind } from '../sandbox/settings.ts';
import type { Change } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { toAgentctlError, type Warning } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import type { ProcessIdentity } from '../system/processes/table.ts';
import type { AnswerReading } from '../workers/answer/answer.ts';
import { type TokenUsage, UNKNOWN_USAGE, type WorkerFailure } from '../workers/worker.ts';
import type { OpenViolation } from './job.ts';

export const LOG_FOLDER = 'log';
export const PATCH_FILE = 'changes.patch';
const JOURNAL_FILE = 'observations.json';

/** The name of a variable that every process of a run inherits, by which they are found and stopped. */
export const processMark = (runId: string): string => `AGENTCTL_MARK_${runId}`;

/** Why a run ended early, when that was not the worker's doing. */
export interface Interruption {
  code: 'CANCELLED' | 'INTERRUPTED' | 'INTERNAL' | 'PATH_TOO_LONG' | 'GIT_FAILED' | 'SANDBOX_UNAVAILABLE';
  message: string;
}

export const CANCELLED: Interruption = {
  code: 'CANCELLED',
  message: 'The run was cancelled. Its edits so far are kept.',
};
export const INTERRUPTED: Interruption = {
  code: 'INTERRUPTED',
  message: "agentctl's runner died before the run ended. The edits so far are kept.",
};

/** The checks in a clean checkout: on the task's tests alone, and, if they failed there, with its code as well. */
export interface RedProof {
  withoutCode: CheckOutcome[];
  withCode: CheckOutcome[];
}

/** What the proof found. The verdict makes the result's `proof` of it. */
export interface ProofRecord {
  shown: Omit<Proof, 'verdict' | 'reasons'>;
  /** Why the work is not done, although its checks passed. */
  failure: string | null;
  /** A sentence on what a failed check has in common with the baseline. */
  failedBefore: string | null;
  /** The checks passed before the work too, and nothing else is in doubt. */
  wasFulfilled: boolean;
  holds: Warning[];
  warnings: Warning[];
}

/** What a new worktree holds besides the user's files. Both lists of changes are empty in a task's first one. */
export interface WorktreeStart {
  /** The task's earlier work, merged with the user's files. */
  carried: Change[];
  /** The files of that work which could not be merged. */
  conflicts: string[];
  /** Those of them that could hold no conflict markers, and are as the user has them. */
  dropped: string[];
  /** What the setup wrote afterwards. */
  setupChanges: Change[];
}

/** What agentctl has seen of a run so far. The verdict is a pure function of it. */
export interface Observations {
  /**
   * Before the worker, after it, and as the run left the workspace. A run that made its worktree also has the user's work
   * tree as it was copied (`source`), and the worktree before the task's earlier work was merged into it (`base`).
   */
  snapshots: {
    source?: string;
    base?: string;
    beforeBaseline?: string;
    before?: string;
    after?: string;
    last?: string;
  };
  /** Set if this run made its worktree. */
  worktreeStart?: WorktreeStart;
  baseline: { head: string | null; status: string | null };
  /** `git status` of the rest of the working tree, when the workspace is only a folder of it. */
  statusOutside: string | null;
  envFiles: string[];
  /** For a flow that commits: what differed from HEAD before the run. */
  uncommitted: string[] | null;
  /** The checkout's folder, if it is a copy that has to be removed. */
  mirror?: string;
  /** Set once the sandbox has been seen to work. */
  sandbox?: SandboxKind;
  /** The process of the worker or check that was started last, which leads its process group. */
  leader?: ProcessIdentity;

  sessionId: string | null;
  usage: TokenUsage;
  exitCode: number | null;
  workerFailure: WorkerFailure | null;
  answer: AnswerReading | null;
  /** The files that the worker's events name as written or removed. */
  writtenFiles: string[];

  /** In a takeover: what the lead had edited since the task's last run. */
  leadEdits: Change[];
  changes: Change[];
  /** Contracts that appeared during the run, which are not among its changes. */
  newContracts: string[];
  /** In a recheck: the task's earlier work, which is what it judges. */
  recheckedChanges: Change[];
  hasPatch: boolean;
  /** Ignored files and state files that changed, which do not count. */
  ignoredFiles: string[];
  violations: OpenViolation[];
  /** Of the violations, or of the changes to the workspace during a read-only run: the files in which only line endings have changed. */
  lineEndingsOnly: string[];
  /** How the rule of a flow's state files was broken. */
  stateBreach: string | null;
  /** What the task as a whole has changed since its first run. */
  taskFiles: string[];
  /** A follow-up asked for more than the work that had passed, and the files are still as they were then. */
  hasIgnoredFollowUp?: boolean;

  checks: CheckOutcome[];
  checkChanges: Change[];
  red: RedProof | null;
  proof: ProofRecord | null;
  /** What the text of the changed tests suggests. It holds the work unless the proof has settled it. */
  weakening: string | null;
  /** What changed while the baseline ran, and the folder with a copy of it. */
  putBackAfterBaseline: { reversals: Change[]; copies: string } | null;

  warnings: Warning[];
  interruption: Interruption | null;
  isComplete: boolean;
}

export const NOTHING_OBSERVED: Observations = {
  snapshots: {},
  baseline: { head: null, status: null },
  statusOutside: null,
  envFiles: [],
  uncommitted: null,
  sessionId: null,
  usage: UNKNOWN_USAGE,
  exitCode: null,
  workerFailure: null,
  answer: null,
  writtenFiles: [],
  leadEdits: [],
  changes: [],
  newContracts: [],
  recheckedChanges: [],
  hasPatch: false,
  ignoredFiles: [],
  violations: [],
  lineEndingsOnly: [],
  stateBreach: null,
  taskFiles: [],
  checks: [],
  checkChanges: [],
  red: null,
  proof: null,
  weakening: null,
  putBackAfterBaseline: null,
  warnings: [],
  interruption: null,
  isComplete: false,
};

export function readObservations(folder: string): Observations {
  return { ...NOTHING_OBSERVED, ...readOwnJson<Observations>(path.join(folder, JOURNAL_FILE)) };
}

/** The files that a run answers for: those it changed and, in a recheck, the earlier work that it judges. */
export function modifiedFilesOf({ changes, recheckedChanges }: Observations): string[] {
  return unique([...recheckedChanges, ...changes].map((change) => change.path));
}

/** Keeps the observations on disk as they are made, so that another process can finish the run if this one dies. */
export class Journal {
  readonly #folder: string;
  #observations: Observations;

  constructor(folder: string) {
    this.#folder = folder;
    this.#observations = readObservations(folder);
  }

  get observations(): Observations {
    return this.#observations;
  }

  /** Warnings and snapshots are added to those so far. Every other field is replaced. */
  record({ warnings = [], snapshots, ...rest }: Partial<Observations>): void {
    const soFar = this.#observations;
    const added = { snapshots: { ...soFar.snapshots, ...snapshots }, warnings: [...soFar.warnings, ...warnings] };
    this.#observations = { ...soFar, ...rest, ...added };
    writeAtomically(path.join(this.#folder, JOURNAL_FILE), JSON.stringify(this.#observations));
  }
}

export function describeFault(error: unknown): Interruption {
  const { code, message, hint } = toAgentctlError(error);
  if (code === 'SANDBOX_UNAVAILABLE')
    return { code, message: `${message} ${hint} To run unconfined, use --no-sandbox or \`sandbox: false\`.` };
  return { code: code === 'PATH_TOO_LONG' || code === 'GIT_FAILED' ? code : 'INTERNAL', message: `${message} ${hint}` };
}
