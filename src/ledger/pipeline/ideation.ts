import { timestamp } from '../../system/clock.ts';
import type { Severity } from '../../workers/answer/answer.ts';
import { insert, required, rowsOf, transaction, update } from '../database.ts';

export const VERIFICATION_STATUSES = ['unverified', 'reviewing', 'verified', 'needs_revision', 'skipped'] as const;

export type PlanningAgent = 'planner' | 'critic';

/** A task that is not scheduled yet. */
export interface Proposal {
  /** The plan's id and a number that is never used again. */
  id: string;
  /** The planner's name for it, which becomes the task's `task_id`. */
  taskId: string;
  projectId: string;
  title: string;
  description: string;
  scope: string[];
  steps: string[];
  criteria: string[];
  checks: string[];
  /** The `taskId` of each proposal that it waits for. */
  dependsOn: string[];
}

/** A problem that the critic found in a plan. */
export interface PlanGap {
  severity: Severity;
  category: string;
  description: string;
}

/** Who accepted a plan or skipped its verification. */
interface SignOff {
  by: string;
  reason: string | null;
  at: string;
}

export interface PlanVerification {
  status: (typeof VERIFICATION_STATUSES)[number];
  /** How often the critic has reviewed the plan since the last message, edit or request to verify. */
  round: number;
  /** From the critic's latest review. */
  gaps: PlanGap[];
  /** Null before the first version, and while verified or skipped. */
  unsettledSince: string | null;
  skipped: SignOff | null;
}

/** One request to the planner or the critic. It is stored before its run starts, so that a later loop finds the run. */
export interface AgentTurn {
  agent: PlanningAgent;
  dispatchId: string;
  brief: string;
}

export interface AgentFailure {
  agent: PlanningAgent;
  code: string;
  message: string;
  runId: string | null;
}

/** The state of a plan that the planner writes from a goal. It is stored as JSON. */
export interface PlanDraft {
  planId: string;
  goal: string;
  /** 0 until there are proposals. */
  version: number;
  overview: string;
  proposals: Proposal[];
  proposalsMade: number;
  verification: PlanVerification;
  acceptance: SignOff | null;

  /** The agent that runs next, once there is no `question` or `failure`. */
  due: PlanningAgent | null;
  question: string | null;
  failure: AgentFailure | null;
  /** The last of `count` answers in a row that could not be used. */
  rejected: { count: number; faults: string[]; report: string } | null;
  turn: AgentTurn | null;
  turnsMade: number;
  /** The process that runs the agents, until it has finished. Only its lock tells whether it is alive. */
  loopPid: number | null;
}

export interface DraftMessage {
  id: number;
  planId: string;
  role: 'user' | 'planner';
  by: string;
  text: string;
  /** A user's message is `taken` once the planner is shown it, and `done` once it has led to a new version. */
  status: 'queued' | 'taken' | 'done';
  createdAt: string;
}

export function insertDraft(planId: string, projectId: string, goal: string, idempotencyKey: string | null): void {
  const draft: PlanDraft = {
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
  insert('ideations', { planId, projectId, idempotencyKey, draft });
}

const draftWhere = (where: Record<string, string>) => rowsOf<{ draft: PlanDraft }>('ideations', where)[0]?.draft;

export const findDraft = (planId: string): PlanDraft | undefined => draftWhere({ planId });
export const findDraftByKey = (projectId: string, idempotencyKey: string) => draftWhere({ projectId, idempotencyKey });
export const getDraft = (planId: string): PlanDraft => required(findDraft(planId), `the draft of plan ${planId}`);

export function updateDraft(planId: string, changes: Partial<PlanDraft>): void {
  transaction(() => update('ideations', { planId }, { draft: { ...getDraft(planId), ...changes } }));
}

export function insertMessage(message: Omit<DraftMessage, 'id' | 'createdAt'>): void {
  insert('ideationMessages', { ...message, createdAt: timestamp() });
}

export const messagesOf = (planId: string): DraftMessage[] => rowsOf('ideationMessages', { planId });

export function setMessagesStatus(planId: string, from: DraftMessage['status'], to: DraftMessage['status']): void {
  update('ideationMessages', { planId, status: from }, { status: to });
}
