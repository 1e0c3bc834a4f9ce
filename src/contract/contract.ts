import type { SandboxSetting } from '../sandbox/settings.ts';
import { pick } from '../system/collections.ts';
import type { Warning } from '../system/errors.ts';
import type { ListEntry } from './list-entry.ts';

export const TASK_TYPES = ['implementation', 'testing', 'research', 'review', 'validation'] as const;
export type TaskType = (typeof TASK_TYPES)[number];

export const ROLES = ['implementer', 'researcher', 'architect', 'verifier', 'reviewer'] as const;
export type Role = (typeof ROLES)[number];

export const CONTRACT_SUFFIX = '.pending.md';
export const DEFAULT_TIMEOUT_SECONDS = 2400;
export const LONGEST_TIMEOUT_SECONDS = 7200;

/** What a worker may do: edit files and run commands, only run commands, or only read. */
export type Access = 'write' | 'no-edits' | 'read-only';

interface TaskTypeRules {
  access: Access;
  /** Where its runs work. In a read-only checkout, all that a run delivers is its report. */
  checkout: 'workspace' | 'read-only';
  mayChange: 'scope' | 'tests' | 'nothing';
  role: Role;
}

export const TASK_TYPE_RULES: Record<TaskType, TaskTypeRules> = {
  implementation: { access: 'write', checkout: 'workspace', mayChange: 'scope', role: 'implementer' },
  testing: { access: 'write', checkout: 'workspace', mayChange: 'tests', role: 'implementer' },
  validation: { access: 'no-edits', checkout: 'workspace', mayChange: 'nothing', role: 'verifier' },
  research: { access: 'read-only', checkout: 'read-only', mayChange: 'nothing', role: 'researcher' },
  review: { access: 'read-only', checkout: 'read-only', mayChange: 'nothing', role: 'reviewer' },
};

export const isReportTask = (type: TaskType): boolean => TASK_TYPE_RULES[type].checkout === 'read-only';
export const isReadOnly = (type: TaskType): boolean => TASK_TYPE_RULES[type].mayChange === 'nothing';

export interface Check {
  /** One shell command, or a script of several lines that stops at its first failure. */
  command: string;
  /** From the workspace root, with forward slashes; `.` for the root. */
  cwd: string;
  timeoutSeconds: number | null;
  /** Globs from the workspace root. */
  junit: string[];
  /** It runs once, after the worker, and in no other run of the proof. */
  once?: true;
  /** A folder that is laid over a clean checkout for this check alone. Absolute, once the run is dispatched. */
  holdout?: string;
}

/** The checks that a worker may know of. */
export const visibleChecks = (checks: readonly Check[]): Check[] =>
  checks.filter(({ holdout }) => holdout === undefined);

/** The checks that agentctl may run as often as it needs. */
export const repeatableChecks = (checks: readonly Check[]): Check[] =>
  visibleChecks(checks).filter(({ once }) => !once);

/** What a contract says about the proof. Each key is absent if it says nothing. */
export interface ProofKeys {
  proof?: boolean;
  /** Tests and runner files that the task is meant to change, as a scope lists them. */
  changesTests?: string[];
  /** Names of tests that may go on failing, if they fail in the baseline. */
  knownFailures?: string[];
}

/** For a contract that is written from another one. */
export const proofKeysOf = (source: ProofKeys): ProofKeys => pick(source, 'proof', 'changesTests', 'knownFailures');

/** A parsed `.pending.md` file. Plain data: it survives JSON. Null means that the contract does not say. */
export interface Contract extends ProofKeys {
  /** Absolute, with the links in its folders resolved. */
  path: string;
  /** SHA-256 of the file's bytes. */
  hash: string;
  phaseId: string;
  taskId: string;
  dispatchId: string;
  title: string;
  taskType: TaskType;
  role: Role;
  /** In lower case. */
  worker: string | null;
  model: string | null;
  /** Absolute. */
  workspace: string | null;
  /** Absent if the contract does not say. */
  worktree?: boolean;
  sandbox?: SandboxSetting;
  /** Files, folders or globs from the workspace root, with forward slashes. Empty means the whole workspace. */
  scope: string[];
  outOfScope: string[];
  /** Those entries of the two lists that are written with a `\u` escape, and so have no other reading. */
  exactPaths?: string[];
  checks: Check[];
  timeoutSeconds: number | null;
  sessionId: string | null;
  sessionReason: string | null;
  /** For a review: the git revision at whose merge base with HEAD the diff under review starts. */
  diffBase: string | null;
  dependsOn: string[];
  /** Absent unless it was imported from a task list. */
  taskList?: ListEntry;
  expectRed: boolean;
  /** The user's own `x-*` keys. */
  extensions: Record<string, unknown>;
  /** The Markdown after the frontmatter, with LF line endings. */
  body: string;
  warnings: Warning[];
}

export type ScopePatterns = Pick<Contract, 'scope' | 'outOfScope'>;
