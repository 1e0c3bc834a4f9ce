import type { ScopePatterns } from '../contract/contract.ts';
import type { Violation } from '../evidence/result.ts';
import type { RunPlan } from '../runs/plan.ts';
import type { Change, FileState } from '../snapshot/snapshot.ts';
import type { TokenUsage } from '../workers/worker.ts';

/** All that steps 4 to 9 are told. They know nothing of who asked, or of the ledger. */
export interface Job {
  plan: RunPlan;
  attempt: number;
  /** Where the journal, the log and the patch go. */
  folder: string;
  background: Background;
  /** What the conversation being resumed had used before this run. */
  sessionUsage: TokenUsage | null;
  /** Where that conversation began, if it was in a mirror. */
  sessionMirror?: string | undefined;
  /** In a recovery: a time by which the worker is known to have been dead. */
  workerGoneAt?: number | undefined;
  /** For a run that has already failed: a path that is too long must not keep its other changes from being recorded. */
  skipsLongPaths?: boolean;
  /** Tells agentctl's own files from forgeries. A function, since a run that shares the workspace may seal at any time. */
  hashesSealedAt(path: string): string[];
}

/** The task's past in this workspace. */
export interface Background {
  /** Where its work began: the first snapshot, and the first contract's scope. */
  origin: (ScopePatterns & { snapshot: string }) | null;
  /** What runs have changed since then, oldest first. */
  timeline: PastChange[];
  /** How its last run left the workspace, and what runs and undos have changed since. */
  lastSeen: { snapshot: string; changesSince: Change[] } | null;
  /** Those that stood when its last run ended. */
  violations: StandingViolation[];
  /** Files that changed during its runs, and that a person has since said are their own edits. */
  usersFiles: string[];
}

export interface PastChange extends Change {
  /** Made for this task, rather than by another task or by a check. */
  isOwn: boolean;
}

export interface StandingViolation extends Violation {
  /** The state to which the file must return. */
  original: FileState | null;
  /** As the task's runs last left it. Anything else is a person's edit on top. */
  left: FileState | null;
}

export const NO_BACKGROUND: Background = { origin: null, timeline: [], lastSeen: null, violations: [], usersFiles: [] };
