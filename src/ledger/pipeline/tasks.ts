import type { Contract, ProofKeys } from '../../contract/contract.ts';
import { timestamp } from '../../system/clock.ts';
import type { Warning } from '../../system/errors.ts';
import { executeSql, insert, required, select, update } from '../database.ts';
import type { SqlValue } from '../driver.ts';
import type { Conflict } from './conflicts.ts';

export type { Conflict };

export const STATUSES = [
  'backlog',
  'ready',
  'blocked',
  'executing',
  're_executing',
  'qa_refining',
  'qa_testing',
  'reviewing',
  'merging',
  'qa_passed',
  'pending_review',
  'revision_needed',
  'approved',
  'pending_merge',
  'review_passed',
  'escalated',
  'qa_failed',
  'merge_conflict',
  'merge_incomplete',
  'paused',
  'merged',
  'failed',
  'cancelled',
  'stopped',
] as const;
export type Status = (typeof STATUSES)[number];

/** Why a task is `blocked`. */
export const BLOCKERS = ['dependencies', 'question', 'obstacle'] as const;

export interface PlanTask {
  id: string;
  planId: string;
  projectId: string;
  /** The contract's `task_id`, which names it within its plan. */
  taskId: string;
  title: string;
  status: Status;
  /** Counts its changes of state, so that work begun in one cannot be concluded in another. */
  version: number;
  /** The `id` of each. */
  dependsOn: string[];
  spec: TaskSpec;
  progress: Progress;
  createdAt: string;
  updatedAt: string;
}

type WorkField = 'phaseId' | 'taskType' | 'body' | 'scope' | 'outOfScope' | 'checks' | 'expectRed' | 'sandbox';

/** What the task is, frozen from when it is scheduled until it ends. */
export interface TaskSpec extends ProofKeys, Pick<Contract, WorkField | 'worker' | 'model' | 'timeoutSeconds'> {
  role: Contract['role'] | null;
  /** Its workspace, from the root of the work tree: empty, or ending in a slash. */
  folder: string;
  /** Absent unless it came from a task list. */
  taskList?: Contract['taskList'];
  steps: string[];
  criteria: string[];
  /** What it was made from, such as a contract's hash. Scheduling the same again adds nothing. */
  source: string;
}

/** What the task's runs and its branch do not tell by themselves. */
export interface Progress {
  /** Why it is in this state, where that needs saying. */
  reason: string | null;
  blocker: (typeof BLOCKERS)[number] | null;
  /** Its question is whether work is still needed: the checks passed before its worker, which changed nothing. */
  isFulfilled: boolean;
  /** A person has decided that its plan lands without it. */
  isLeftOut: boolean;
  pausedFrom: Status | null;
  /** The sequence number of the last run before this round of execution, and before this state. */
  roundFrom: number;
  stageFrom: number;
  /** What the next execution is to mend. `findings` is untrusted text. */
  feedback: { findings: string | null } | null;
  /** Questions with their answers, as an earlier release stored them. They are added to the goal. */
  answers: string[];
  /** The latest warnings about its worktree. */
  warnings: Warning[];
  revisions: number;
  /** The number of the last revision that a person asked for. Only later ones count towards the limit. */
  revisionsFrom: number;
  retries: number;
  freshnessConflicts: number;
  /** How often the merge queue has sent it back, because its change was no longer the reviewed one. */
  voids: number;
  /** Set by a retry, until the earlier work has been set aside. */
  startsAfresh: boolean;
  /** Why QA's testing run came to nothing, so that there is nothing to validate. */
  testingFailure: string | null;
  /** The testing run whose edits are to be taken back, since QA was skipped. */
  skippedQa: string | null;

  /** Where its branch begins, if not at the plan's. */
  startPoint: string | null;
  /** Where the plan's base was each time the worktree was made. It shows what a later rewrite has removed. */
  baseTips: string[];
  slot: number | null;
  /** What was copied into the worktree. Null until the worktree is whole. */
  copied: string[] | null;
  /** The circumstances in which the setup last ran. */
  setUpFor: string | null;

  /** The sequence number of the last run whose work is committed. */
  committedUpTo: number;
  /** A commit that passed the task's checks, or its review, and then each clean refresh of it. */
  checked: string[];
  reviewed: string[];
  reviewRun: string | null;
  /** The run that checked the first of `checked`. */
  checkedBy: string | null;
  /** Why the change under review is held, each reason after its code. An older release stored no code. */
  weakening: string | null;
  conflict: Conflict | null;
  /** The commit that took it onto the plan's branch. */
  mergeCommit: string | null;

  /** The files of its reviewed change, from the root. Null if they are not known, or too many. */
  changedFiles: string[] | null;
  /** The batch that it is merging, as its first task. */
  batch: Batch | null;
  /** It has left a batch, and joins no other until it is approved again. */
  mergesAlone: boolean;
  /** How many checks its merge, or the batch that it was first in, had to run. */
  mergeChecks: number;
}

export interface Batch {
  /** Where the plan's branch was. */
  tip: string;
  /** Each with its reviewed commit, and the commit that merges that into the one before. */
  tasks: { id: string; head: string; commit: string }[];
}

export const NO_PROGRESS: Progress = {
  reason: null,
  blocker: null,
  isFulfilled: false,
  isLeftOut: false,
  pausedFrom: null,
  roundFrom: 0,
  stageFrom: 0,
  feedback: null,
  answers: [],
  warnings: [],
  revisions: 0,
  revisionsFrom: 0,
  retries: 0,
  freshnessConflicts: 0,
  voids: 0,
  startsAfresh: false,
  testingFailure: null,
  skippedQa: null,
  startPoint: null,
  baseTips: [],
  slot: null,
  copied: null,
  setUpFor: null,
  committedUpTo: 0,
  checked: [],
  reviewed: [],
  reviewRun: null,
  checkedBy: null,
  weakening: null,
  conflict: null,
  mergeCommit: null,
  changedFiles: null,
  batch: null,
  mergesAlone: false,
  mergeChecks: 0,
};

export function insertPlanTask(task: Omit<PlanTask, 'version' | 'createdAt' | 'updatedAt'>): PlanTask {
  insert('planTasks', { ...task, version: 0, createdAt: timestamp(), updatedAt: timestamp() });
  return getPlanTask(task.id);
}

export const findPlanTask = (id: string): PlanTask | undefined => selectTasks('id = ?', id)[0];
export const getPlanTask = (id: string): PlanTask => required(findPlanTask(id), `task ${id}`);
export const tasksOfPlan = (planId: string): PlanTask[] => selectTasks('planId = ?', planId);
export const tasksWithPrefix = (prefix: string): PlanTask[] => selectTasks('id >= ? AND id < ?', prefix, `${prefix}~`);

/** By `task_id`, in every plan that touches the project. */
export function tasksNamed(projectId: string, taskId: string): PlanTask[] {
  const ofProject = 'planId IN (SELECT planId FROM planBranches WHERE projectId = ?)';
  return selectTasks(`taskId = ? AND ${ofProject}`, taskId, projectId);
}

export function recordStatus(id: string, status: Status, progress: Progress): void {
  const sql = 'UPDATE planTasks SET status = ?, progress = ?, version = version + 1, updatedAt = ? WHERE id = ?';
  executeSql(sql, status, JSON.stringify(progress), timestamp(), id);
}

export function recordTaskProgress(id: string, progress: Progress): void {
  update('planTasks', { id }, { progress });
}

export function redefinePlanTask(id: string, definition: Pick<PlanTask, 'title' | 'spec' | 'dependsOn'>): void {
  update('planTasks', { id }, definition);
}

function selectTasks(condition: string, ...parameters: SqlValue[]): PlanTask[] {
  const tasks = select<PlanTask>(`SELECT * FROM planTasks WHERE ${condition} ORDER BY rowid`, ...parameters);
  return tasks.map((task) => ({ ...task, progress: { ...NO_PROGRESS, ...task.progress } }));
}

/** A comment on a task, or the record of an action on it: who did what, and why. */
export interface TaskNote {
  taskId: string;
  /** The task's version when the note was made. */
  version: number;
  /** `note` for a plain comment. */
  action: string;
  by: string;
  via: 'cli' | 'mcp' | 'board' | 'scheduler';
  text: string | null;
  createdAt: string;
}

export function insertNote(note: Omit<TaskNote, 'createdAt'>): void {
  insert('planNotes', { ...note, createdAt: timestamp() });
}

export function notesOf(taskId: string): TaskNote[] {
  const sql = 'SELECT taskId, version, action, by, via, text, createdAt FROM planNotes WHERE taskId = ? ORDER BY id';
  return select(sql, taskId);
}
