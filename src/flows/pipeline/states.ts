import type { Plan } from '../../ledger/pipeline/plans.ts';
import type { PlanTask, Status } from '../../ledger/pipeline/tasks.ts';
import { refusal } from '../../system/errors.ts';
import { planLabelOf } from './names.ts';

export type StateKind = 'idle' | 'active' | 'transient' | 'waiting' | 'suspended' | 'terminal';

const AFTER_EXECUTION = ['qa_refining', 'pending_review', 'failed', 'blocked', 'merging'] as const;
const AFTER_FAILED_MERGE = ['pending_merge', 'merged', 'revision_needed', 'pending_review'] as const;

/**
 * The allowed changes of state, apart from pausing, stopping and cancelling, which are in `mayMove`. After its review, a
 * task goes back to `pending_review` if its change is no longer the reviewed one.
 */
export const STATES: Record<Status, { kind: StateKind; to: readonly Status[] }> = {
  backlog: { kind: 'idle', to: ['ready'] },
  ready: { kind: 'idle', to: ['executing', 'blocked'] },
  blocked: { kind: 'idle', to: ['ready', 'merged'] },

  executing: { kind: 'active', to: AFTER_EXECUTION },
  re_executing: { kind: 'active', to: AFTER_EXECUTION },
  qa_refining: { kind: 'active', to: ['qa_testing', 'failed'] },
  qa_testing: { kind: 'active', to: ['qa_passed', 'qa_failed'] },
  reviewing: { kind: 'active', to: ['review_passed', 'revision_needed', 'escalated', 'merging'] },
  merging: { kind: 'active', to: ['merged', 'merge_conflict', 'merge_incomplete', 'ready', 'pending_review'] },

  qa_passed: { kind: 'transient', to: ['pending_review'] },
  pending_review: { kind: 'transient', to: ['reviewing'] },
  revision_needed: { kind: 'transient', to: ['re_executing', 'failed'] },
  approved: { kind: 'transient', to: ['pending_merge', 'pending_review'] },
  pending_merge: { kind: 'transient', to: ['merged', 'merging', 'merge_incomplete', 'pending_review'] },

  review_passed: { kind: 'waiting', to: ['approved', 'revision_needed', 'pending_review'] },
  escalated: { kind: 'waiting', to: ['approved', 'revision_needed', 'pending_review'] },
  qa_failed: { kind: 'waiting', to: ['revision_needed', 'pending_review'] },
  merge_conflict: { kind: 'waiting', to: AFTER_FAILED_MERGE },
  merge_incomplete: { kind: 'waiting', to: AFTER_FAILED_MERGE },

  paused: { kind: 'suspended', to: [] },

  merged: { kind: 'terminal', to: [] },
  failed: { kind: 'terminal', to: ['ready'] },
  cancelled: { kind: 'terminal', to: ['ready'] },
  stopped: { kind: 'terminal', to: ['ready'] },
};

export const MOST_REVISIONS = 5;
export const MOST_FRESHNESS_CONFLICTS = 3;
export const MOST_REPEATED_REVIEWS = 2;
export const MOST_RETRIES = 3;

export const CHANGED_SINCE_REVIEW = 'Its change is no longer the one that was reviewed.';
export const REVISIONS_SPENT = `Its ${MOST_REVISIONS} revisions are spent.`;

type HasStatus = Pick<PlanTask, 'status'>;

export const kindOf = ({ status }: HasStatus): StateKind => STATES[status].kind;
export const isActive = (task: HasStatus): boolean => kindOf(task) === 'active';
export const awaitsApproval = ({ status }: HasStatus): boolean => status === 'review_passed' || status === 'escalated';

/** Merged, failed, stopped or cancelled. */
export const hasEnded = (task: HasStatus): boolean => kindOf(task) === 'terminal';
export const isMerged = ({ status }: HasStatus): boolean => status === 'merged';
export const hasEndedUnmerged = (task: HasStatus): boolean => hasEnded(task) && !isMerged(task);
export const isLeftOut = ({ progress }: Pick<PlanTask, 'progress'>): boolean => progress.isLeftOut;

/** A plan lands when this is true of all its tasks. */
export const isMergedOrLeftOut = (task: PlanTask): boolean => isMerged(task) || isLeftOut(task);

export const isAtRevisionLimit = ({ progress }: Pick<PlanTask, 'progress'>): boolean =>
  progress.revisions - progress.revisionsFrom >= MOST_REVISIONS;

/** Its work has passed its checks and is on its branch, but the reviewer kept sending it back. */
export const hasFailedAtRevisionLimit = ({ status, progress }: Pick<PlanTask, 'status' | 'progress'>): boolean =>
  status === 'failed' && (progress.reason ?? '').startsWith(REVISIONS_SPENT);

/** It has tasks, and has been neither delivered nor closed. */
export const isUnderWay = ({ state }: Pick<Plan, 'state'>): boolean => state === 'open' || state === 'landing';

export function refuseUnlessOpen(plan: Plan): void {
  if (plan.state === 'draft' || plan.state === 'open') return;

  const hint = 'Start a new plan: agentctl pipeline add <contract> --new-plan, or agentctl pipeline ideate "<goal>"';
  throw refusal('PLAN_CLOSED', `${planLabelOf(plan)} is ${plan.state}, and can no longer be changed.`, hint);
}

export function mayMove(task: Pick<PlanTask, 'status' | 'progress'>, to: Status): boolean {
  if (to === 'cancelled') return !hasEnded(task);
  if (to === 'paused' || to === 'stopped') return isActive(task);
  if (task.status === 'paused') return to === task.progress.pausedFrom;
  return STATES[task.status].to.includes(to);
}
