import { timestamp } from '../../system/clock.ts';
import type { Severity } from '../../workers/answer/answer.ts';
import { execute, insert, select, transaction } from '../database.ts';

export const VERIFICATION_STATUSES = ['unverified', 'reviewing', 'verified', 'needs_revision', 'skipped'] as const;

export type Agent = 'planner' | 'critic';

/** A task that is not scheduled yet. */
export interface Proposal {
  /** The plan's id and a number that is never used again. */
  id: string;
  /** The planner's name for it, and its `task_id` to be. */
  taskId: string;
  projectId: string;
  title: string;
  description: string;
  scope: string[];
  steps: string[];
  criteria: string[];
  checks: string[];
  /** The `taskId` of each. */
  dependsOn: string[];
}

export interface Gap {
  severity: Severity;
  category: string;
  description: string;
}

export interface Signature {
  by: string;
  reason: string | null;
  at: string;
}

export interface Verification {
  status: (typeof VERIFICATION_STATUSES)[number];
  /** The critiques since someone last spoke, edited or asked for one. */
  round: number;
  /** From the latest critique. */
  gaps: Gap[];
  /** Null before the first version, and while verified or skipped. */
  unsettledSince: string | null;
  skipped: Signature | null;
}

/** One request to the planner or the critic. It is stored before its run starts, so that a later loop finds the run. */
export interface Turn {
  agent: Agent;
  dispatchId: string;
  brief: string;
}

export interface Failure {
  agent: Agent;
  code: string;
  message: string;
  runId: string | null;
}

/** All that is known of a plan from an idea. */
export interface Draft {
  planId: string;
  goal: string;
  /** 0 until there are proposals. */
  version: number;
  overview: string;
  proposals: Proposal[];
  proposalsMade: number;
  verification: Verification;
  acceptance: Signature | null;

  /** Whose move it is. A question or a failure holds it up. */
  due: Agent | null;
  question: string | null;
  failure: Failure | null;
  /** The last of `count` answers in a row that could not be used. */
  rejected: { count: number; faults: string[]; report: string } | null;
  turn: Turn | null;
  turnsMade: number;
  /** Null once the loop has tidied up. Only its lock says whether it is alive. */
  loopPid: number | null;
}

export interface Message {
  id: number;
  planId: string;
  role: 'user' | 'planner';
  by: string;
  text: string;
  /** A user's is `taken` when the planner is shown it, and `done` once a version of the plan has come of it. */
  status: 'queued' | 'taken' | 'done';
  createdAt: string;
}

export function insertDraft(planId: string, projectId: string, goal: string, idempotencyKey: string | null): void {
  const draft: Draft = {
    planId,
    goal,
    version: 0,
    overview: '',
    proposals: [],
    proposalsMade: 0,
    verification: { status: 'unverified', round: 0, gaps: [], unsettledSince: null, skipped: null },
    acceptance: null,
    due: 'planner',
    question: null,
    failure: null,
    rejected: null,
    turn: null,
    turnsMade: 0,
    loopPid: null,
  };
  insert('ideations', { planId, projectId, idempotencyKey, draft: JSON.stringify(draft) });
}

export function findDraft(planId: string): Draft | undefined {
  return selectDraft('planId = ?', planId);
}

export function findDraftByKey(projectId: string, idempotencyKey: string): Draft | undefined {
  return selectDraft('projectId = ? AND idempotencyKey = ?', projectId, idempotencyKey);
}

export function getDraft(planId: string): Draft {
  const draft = findDraft(planId);
  if (draft === undefined) throw new Error(`plan ${planId} has no draft in the ledger`);
  return draft;
}

export function updateDraft(planId: string, changes: Partial<Draft>): void {
  transaction(() => {
    execute(
      'UPDATE ideations SET draft = ? WHERE planId = ?',
      JSON.stringify({ ...getDraft(planId), ...changes }),
      planId,
    );
  });
}

export function insertMessage(message: Omit<Message, 'id' | 'createdAt'>): void {
  insert('ideationMessages', { ...message, createdAt: timestamp() });
}

export function messagesOf(planId: string): Message[] {
  return select<Message>('SELECT * FROM ideationMessages WHERE planId = ? ORDER BY id', planId);
}

export function advanceMessages(planId: string, from: Message['status'], to: Message['status']): void {
  execute('UPDATE ideationMessages SET status = ? WHERE planId = ? AND status = ?', to, planId, from);
}

function selectDraft(condition: string, ...parameters: string[]): Draft | undefined {
  const [row] = select<{ draft: string }>(`SELECT draft FROM ideations WHERE ${condition}`, ...parameters);
  return row && JSON.parse(row.draft);
}
