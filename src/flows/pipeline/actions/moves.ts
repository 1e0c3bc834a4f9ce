import { NO_PROGRESS, type PlanTask, type Status } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { pick } from '../../../system/collections.ts';
import type { TaskMove } from '../advance.ts';
import { ownRuns, uncommittedRuns } from '../stage-work.ts';
import { isBlockedOnPerson, type PlanTaskAction } from './rules.ts';

interface Decision {
  text: string | null;
  reason: string | null;
  isByPerson: boolean;
  /** It came with words that a worker must be told, even if the work has passed already. */
  instructsWorker: boolean;
}

/** Where an action takes a task. The rules in `rules.ts` have allowed it already. */
export function moveFor(task: PlanTask, action: PlanTaskAction, decision: Decision): TaskMove {
  const { status, progress } = task;
  const { reason } = decision;
  const plain = (to: Status): TaskMove => ({ to, changes: { reason } });

  switch (action) {
    case 'approve':
      // Work that was done already has nothing to merge.
      if (progress.isFulfilled) return { to: 'merged', changes: { reason: reason ?? 'It was done already.' } };
      if (status === 'merge_conflict' && progress.conflict !== null) {
        const conflict = { ...progress.conflict, isKept: true };
        return { to: 'pending_merge', changes: { reason, conflict, freshnessConflicts: 0, voids: 0 } };
      }
      return { to: 'approved', changes: { reason, voids: 0 } };
    case 'request-changes':
      return revise(task, decision);
    case 'resolve':
      if (status === 'escalated') return plain('pending_review');
      return { to: 'pending_merge', changes: { reason, freshnessConflicts: 0, voids: 0 } };
    case 'skip-qa': {
      const testing = uncommittedRuns(task).findLast(({ taskType }) => taskType === 'testing');
      return { to: 'pending_review', changes: { reason, skippedQa: testing?.id ?? null } };
    }
    case 'pause':
      return plain('paused');
    case 'stop':
      return plain('stopped');
    case 'cancel':
      return plain('cancelled');
    case 'answer':
    case 'resume':
    case 'retry':
      return isBlockedOnPerson(task) || status === 'paused' ? goOn(task, decision) : startOver(task, reason);
  }
}

/** The limits end loops that nobody watches, so a person's request starts each count again. */
function revise({ status, progress }: PlanTask, { text, isByPerson }: Decision): TaskMove {
  const revisions = progress.revisions + 1;
  const counts = isByPerson && { revisionsFrom: revisions, freshnessConflicts: 0, voids: 0 };
  const changes = { reason: text, feedback: { findings: progress.reason }, ...counts };
  if (status !== 'failed') return { to: 'revision_needed', changes };

  // A failed task can go only to `ready`, so its revision begins here.
  const round = { revisions, roundFrom: lastSequence(), reviewed: [], conflict: null };
  return { to: 'ready', changes: { ...changes, ...round, feedback: progress.feedback ?? changes.feedback } };
}

/** Keeps the work so far. After a question, or for words that no worker would otherwise be told, it gets new attempts. */
function goOn(task: PlanTask, { instructsWorker }: Decision): TaskMove {
  const { progress } = task;
  const to = progress.pausedFrom ?? 'ready';
  const isBeforeReview = ['ready', 'executing', 're_executing'].includes(to);
  const needsRound = progress.blocker === 'question' || (instructsWorker && isBeforeReview && hasPassed(task));
  return { to, changes: needsRound ? { roundFrom: lastSequence() } : {} };
}

/** Whether this round's work has passed its checks, as it has when a commit hook holds the task up. */
function hasPassed(task: PlanTask): boolean {
  const last = ownRuns(task).findLast(({ taskType }) => taskType === task.spec.taskType);
  return last !== undefined && last.sequence > task.progress.roundFrom && last.deliverable;
}

function startOver({ progress }: PlanTask, reason: string | null): TaskMove {
  const kept = pick(progress, 'answers', 'copied', 'startPoint', 'baseTips', 'committedUpTo');
  const round = { retries: progress.retries + 1, roundFrom: lastSequence(), startsAfresh: true };
  return { to: 'ready', changes: { ...NO_PROGRESS, ...kept, ...round, reason } };
}
