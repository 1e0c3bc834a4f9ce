import type { Change } from '../snapshot/snapshot.ts';
import { timestamp } from '../system/clock.ts';
import { insert, select, selectValues, transaction } from './database.ts';
import { ensureProject, type Project } from './projects.ts';
import { lastSequence, type RunRecord } from './runs.ts';
import type { TaskRecord } from './tasks.ts';

/** Events are only ever appended. Call this inside the transaction that makes the change. */
export function recordEvent(type: string, about: { projectKey: string; taskRef: number | null }, payload: object) {
  insert('events', { type, projectKey: about.projectKey, taskRef: about.taskRef, payload, createdAt: timestamp() });
}

/** The payloads of a task's events that meet the SQL `condition`, oldest first. */
function payloadsOf<Payload>(taskRef: number, condition: string): Payload[] {
  return selectValues(`SELECT payload FROM events WHERE taskRef = ? AND ${condition} ORDER BY id`, taskRef);
}

/** Who intervened during or after a run, and why. It is only shown: no rule depends on it. */
export interface Remark {
  action: string;
  runId: string;
  by: string;
  note: string | null;
  at: string;
}

export function recordRemark(run: RunRecord, remark: Pick<Remark, 'action' | 'by' | 'note'>, at = timestamp()): void {
  recordEvent('task:remark', run, { ...remark, runId: run.id, at } satisfies Remark);
}

export const remarksOf = (taskRef: number): Remark[] => payloadsOf(taskRef, "type = 'task:remark'");

/** The issue that a task's goal was taken from. */
export interface TaskIssue {
  number: number;
  url: string;
}

export function recordIssue(task: TaskRecord, { number, url }: TaskIssue): void {
  recordEvent('task:issue', { projectKey: task.projectKey, taskRef: task.ref }, { number, url });
}

export function issueOf(taskRef: number): TaskIssue | undefined {
  return payloadsOf<TaskIssue>(taskRef, "type = 'task:issue'").at(-1);
}

/** A commit of a run's work. It is recorded before its branch moves, and again after each later step. */
export interface TaskCommit {
  runId: string;
  commit: string;
  parent: string;
  branch: string;
  /** Whether that is the branch which was checked out, and not a new one. */
  isOnCheckout: boolean;
  /** A hash of the parent, the message and the work. */
  inputs: string;
  /** The run whose checks passed on its files. Null if the task has no checks. */
  checkedBy: string | null;
  wasCheckedAgain: boolean;
  /** What hooks did to the task's files. */
  rewrites: Change[];
  /** The task's files that do not belong in a commit. */
  leftOut: string[];
  /** The branch has moved to it, and the checkout has followed if it was to. */
  isPlaced: boolean;
  pullRequest: { number: number; url: string } | null;
}

export const recordCommit = (run: RunRecord, commit: TaskCommit): void => recordEvent('task:commit', run, commit);

/** Oldest first. */
export function commitsOf({ id, taskRef }: Pick<RunRecord, 'id' | 'taskRef'>): TaskCommit[] {
  return payloadsOf<TaskCommit>(taskRef, "type = 'task:commit'").filter(({ runId }) => runId === id);
}

/** What somebody decided about a task. It is stored as an event, so it never changes. */
export interface Decision {
  kind: 'accepted' | 'closed' | 'reopened';
  by: string;
  /** The reason, or the note of an acceptance. */
  note: string | null;
  /** The run that was accepted, or whose acceptance a reopening takes back. */
  runId: string | null;
  /** For a reopening: the earlier work has been set aside, so its runs no longer count for or against the task. */
  startsAfresh?: true;
  /** For a reopening by a follow-up: the scope and the checks are still measured against the earlier cycle's first contract. */
  keepsFirstContract?: true;
  at: string;
  /** The sequence number of the last run dispatched before it. */
  afterSequence: number;
}

const IS_DECISION = "type IN ('task:accepted', 'task:closed', 'task:reopened')";

export function recordDecision(task: TaskRecord, decision: Omit<Decision, 'at' | 'afterSequence'>): void {
  const payload: Decision = { ...decision, at: timestamp(), afterSequence: lastSequence() };
  recordEvent(`task:${decision.kind}`, { projectKey: task.projectKey, taskRef: task.ref }, payload);
}

export const decisionsOf = (taskRef: number): Decision[] => payloadsOf(taskRef, IS_DECISION);

/** An SQL condition: the task whose ref is in `column` is neither accepted nor closed. */
export function isUndecided(column: string): string {
  const lastDecision = `SELECT type FROM events WHERE taskRef = ${column} AND ${IS_DECISION} ORDER BY id DESC LIMIT 1`;
  return `coalesce((${lastDecision}), 'task:reopened') = 'task:reopened'`;
}

/** Oldest first. */
export function undecidedTaskRefs(projectKey: string): number[] {
  return selectValues(`SELECT ref FROM tasks WHERE projectKey = ? AND ${isUndecided('ref')} ORDER BY ref`, projectKey);
}

interface NotificationRecord {
  status: string;
  title: string;
  /** The channels that accepted it. If `failures` is empty too, no channel was configured. */
  delivered: string[];
  failures: { channel: string; error: string }[];
}

type EventColumns = { id: number; projectKey: string; projectRoot: string; createdAt: string };

export function recordNotification(project: Project, record: NotificationRecord): void {
  const hasFailed = record.delivered.length === 0 || record.failures.length > 0;

  transaction(() => {
    ensureProject(project);
    recordEvent(hasFailed ? 'notify:failed' : 'notify:delivered', { projectKey: project.key, taskRef: null }, record);
  });
}

/** Returns how many there were. */
export function dismissFailedNotifications(projectKey: string): number {
  return transaction(() => {
    const { length: count } = failedNotifications(projectKey);
    if (count > 0) recordEvent('notify:dismissed', { projectKey, taskRef: null }, { count });
    return count;
  });
}

/** The failures since each project's last delivery or dismissal, oldest first. Without a key, those of every project. */
export function failedNotifications(projectKey?: string): (EventColumns & NotificationRecord)[] {
  const rows = select<EventColumns & { payload: NotificationRecord }>(
    `SELECT id, projectKey, root AS projectRoot, failed.createdAt, payload
     FROM events AS failed JOIN projects ON key = projectKey
     WHERE taskRef IS NULL AND type = 'notify:failed' AND projectKey = coalesce(?, projectKey) AND NOT EXISTS (
       SELECT 1 FROM events AS later
       WHERE later.taskRef IS NULL AND later.type IN ('notify:delivered', 'notify:dismissed')
         AND later.projectKey = failed.projectKey AND later.id > failed.id
     )
     ORDER BY id`,
    projectKey ?? null,
  );
  return rows.map(({ payload, ...row }) => ({ ...row, ...payload }));
}
