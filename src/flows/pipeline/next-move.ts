import type { PipelineSettings } from '../../config/pipeline.ts';
import type { PlanTask, Progress, Status } from '../../ledger/pipeline/task.ts';
import { kindOf, MOST_REVISIONS } from './states.ts';

export interface Move {
  to: Status;
  changes?: Partial<Progress>;
}

export interface SchedulingSituation {
  approval: PipelineSettings['approval'];
  areDependenciesMet: boolean;
  hasCapacity: boolean;
  /** False once the budget is reached. A merge still starts, since it needs a worker only for a conflict. */
  hasBudget: boolean;
  /** Whether another task is being merged onto the same branch. */
  isQueueTaken: boolean;
  lastSequence: number;
}

/** Where a task goes by itself, if anywhere. Active states are left by their stages, and waiting ones by a decision. */
export function nextMove({ status, progress }: PlanTask, situation: SchedulingSituation): Move | null {
  const { approval, areDependenciesMet, hasCapacity, isQueueTaken, lastSequence } = situation;
  const mayStartWorker = hasCapacity && situation.hasBudget;

  switch (status) {
    case 'backlog':
      return { to: 'ready' };
    case 'blocked':
      return progress.blocker === 'dependencies' && areDependenciesMet ? { to: 'ready' } : null;
    case 'ready':
      if (!areDependenciesMet) return { to: 'blocked', changes: { blocker: 'dependencies' } };
      return mayStartWorker ? { to: 'executing' } : null;
    case 'qa_passed':
      return { to: 'pending_review' };
    case 'pending_review':
      return mayStartWorker ? { to: 'reviewing', changes: { reviewed: [], conflict: null, weakening: null } } : null;
    case 'revision_needed': {
      if (progress.revisions >= MOST_REVISIONS)
        return {
          to: 'failed',
          changes: { reason: `Its ${MOST_REVISIONS} revisions are spent. ${progress.reason ?? ''}`.trim() },
        };
      const round = { revisions: progress.revisions + 1, roundFrom: lastSequence, reviewed: [], conflict: null };
      return mayStartWorker ? { to: 're_executing', changes: round } : null;
    }
    case 'review_passed':
      return approval === 'auto' ? { to: 'approved' } : null;
    case 'approved':
      return { to: 'pending_merge' };
    case 'pending_merge':
      return hasCapacity && !isQueueTaken ? { to: 'merging', changes: { conflict: null } } : null;
    default:
      return null;
  }
}

const NEAREST_THE_END: Status[] = ['approved', 'pending_merge', 'qa_passed', 'pending_review', 'revision_needed'];

/** Work that has begun is finished before more is begun, so that later tasks start on as much of it as they can. */
export function inOrderOfUrgency(tasks: PlanTask[]): PlanTask[] {
  const rank = (task: PlanTask) =>
    kindOf(task) === 'idle' ? NEAREST_THE_END.length : NEAREST_THE_END.indexOf(task.status);
  return tasks.toSorted((one, other) => rank(one) - rank(other));
}

export function holdsMergeQueue({ status, progress }: PlanTask): boolean {
  return status === 'merging' && !progress.conflict?.resume;
}
