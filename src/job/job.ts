import path from 'node:path';
import type { WorkerCheckoutSpec, WorktreeSpec } from '../checkout/checkout.ts';
import type { ScopePatterns } from '../contract/contract.ts';
import type { Proof, Violation } from '../evidence/result.ts';
import type { Change, FileState } from '../snapshot/snapshot.ts';
import type { AnswerReading, ReviewFinding } from '../workers/answer/answer.ts';
import type { HookSettings } from '../workers/hook-settings.ts';
import { kindInfoOf } from '../workers/kinds.ts';
import type { TokenUsage } from '../workers/worker.ts';
import type { RunPlan } from './plan.ts';
import type { EarlierProof } from './proof-files.ts';

/** Everything that `execute` is told about a run. It is plain JSON, so it can be sent to another process or machine. */
export interface Job {
  plan: RunPlan;
  attempt: number;
  /** Where the observations, the log and the patch are written. */
  folder: string;
  /** The folder that holds snapshots and file contents. */
  store: string;
  /** Where the worker and the checks run. */
  checkout: WorkerCheckoutSpec;
  /** Null unless the workspace is a worktree. It is then the checkout too, unless the worker only reads a copy. */
  worktree: WorktreeSpec | null;
  /** The folder of the workspace's clean checkout, which outlasts the run. */
  cleanFolder: string;
  earlierWork: EarlierWork;
  /** What people have said that this run's worker is to be told, oldest first. */
  notes?: Note[];
  /** What reviews of the task have found, and no later one has cleared. The most severe come first. */
  openFindings?: ReviewFinding[];
  /** Set if a follow-up asks for more than work that has passed: what runs have changed since that work. */
  changesForFollowUp?: Change[] | undefined;
  /** Null unless this is a review of a task that has a proved or held run. */
  proofUnderReview: ProofUnderReview | null;
  earlierProof: EarlierProof;
  sealedFiles: SealedFiles;
  /** What the conversation being resumed had used before this run. */
  sessionUsage: TokenUsage | null;
  /** The hooks to activate in the worker. Null if the guards are off, or the agent has no hooks. */
  hooks: HookSettings | null;
  /** What the sandbox hides on account of the task's held-out checks. */
  heldOutPaths: string[];
}

type JobFolder = Pick<Job, 'plan' | 'folder'>;

export const scratchFolderOf = ({ folder }: JobFolder): string => path.join(folder, 'scratch');

/** The home that agentctl's hooks use in the sandbox. Null without a sandbox, and for a worker that has no hooks. */
export function hookHomeOf({ plan, folder }: JobFolder): string | null {
  const hasHooks = kindInfoOf(plan.worker).agent?.hooksPreventedBy !== undefined;
  return plan.sandbox !== undefined && hasHooks ? path.join(folder, 'hook-home') : null;
}

/** The run's folder, as its hooks know it. */
export function hooksRunFolderOf(job: JobFolder): string {
  const home = hookHomeOf(job);
  return home === null ? job.folder : path.join(home, 'runs', job.plan.runId);
}

/** A person's words for a task's workers. */
export interface Note {
  kind: 'note' | 'answer' | 'follow-up';
  text: string;
  by: string;
  at: string;
  /** What an answer answers. These are a worker's words: untrusted. */
  question: string | null;
  /** It was written for a validation, which is told no other note. */
  isForValidation: boolean;
}

export interface ProofUnderReview {
  runId: string;
  proof: Proof;
  goal: string | null;
  /** How that run left its workspace, and the files there that the proof is about. */
  snapshot: string;
  files: string[];
  /** The reviewer releases the hold by confirming all of these. Empty if it cannot be released. */
  testsToConfirm: string[];
}

/** What the machine that executes a job adds to it: whatever is secret, or is not data. */
export interface Host {
  /** The variables that the worker and the checks inherit. */
  env: NodeJS.ProcessEnv;
  /** Kept out of logs and patches, as are the secrets in the workspace's `.env` files. */
  secrets: string[];
  cancel?: AbortSignal;
  onStage?(stage: 'working' | 'comparing' | 'checking'): void;
  /** Replaces the job's list after each snapshot. Needed only where other runs seal files in the same workspace. */
  sealedFilesNow?(): SealedFiles;
  /** What accepting other tasks has written to the user's work tree since a time: hashes by absolute path. */
  appliedSince?(time: number): Map<string, string | undefined>;
  /** Needed only if the plan names state files, whose format belongs to the flow. */
  judgeStateFiles?(changes: Change[]): StateFileRuling;
}

/** The hashes of all that agentctl has sealed in a workspace, by path from its root. A forged result has another hash. */
export type SealedFiles = Record<string, string[]>;

/** What is to be done about the changes to a flow's state files. */
export interface StateFileRuling {
  putBack: Change[];
  /** Each way in which the flow's rule was broken, as a sentence. */
  breaches: string[];
  /** Adds to the worker's answer what it reported in a state file. */
  completeAnswer?(reading: AnswerReading): AnswerReading;
}

/** What has happened to the task's files in this workspace before this run. */
export interface EarlierWork {
  /** Where the task began: its first snapshot, and its first contract's scope. */
  origin: (ScopePatterns & { snapshot: string }) | null;
  /** What runs and undos have changed since then, oldest first. */
  timeline: PastChange[];
  /** How its last run left the workspace, and what runs and undos have changed since. */
  lastSeen: { snapshot: string; changesSince: Change[] } | null;
  /** Those that were unresolved when its last run ended. */
  violations: OpenViolation[];
  /** Files that changed during its runs, and that a person has since said are their own edits. */
  usersFiles: string[];
  /** Files that a person edited after taking over. */
  editedByHand?: string[];
  /** Files of its work that could not be merged when its worktree was brought up to date. */
  conflicts?: string[];
}

export interface PastChange extends Change {
  /** Made for this task, rather than by another task or by a check. */
  isOwn: boolean;
}

/** A forbidden change that has been neither put back nor allowed. */
export interface OpenViolation extends Violation {
  /** The state to which the file must return. */
  original: FileState | null;
  /** As the task's runs last left it. Anything else is a person's edit on top. */
  left: FileState | null;
}
