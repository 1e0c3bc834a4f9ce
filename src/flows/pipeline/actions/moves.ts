import { NO_PROGRESS, type PlanTask, type Status } from '../../../ledger/pipeline/task.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { settledQuestion } from '../../../tasks/retry.ts';
import { runsFor } from '../job.ts';
import type { Move } from '../next-move.ts';
import { isHeld, type Request } from './rules.ts';

/** Where an action takes a task. `rules.ts` has already allowed it. */
export function moveFor(task: PlanTask, { action }: Request, text: string | null, reason: string | null): Move {
  const { status, progress } = task;
  const plain = (to: Status): Move => ({ to, changes: { reason } });

  switch (action) {
    case 'approve':
      return { to: 'approved', changes: { reason, voids: 0 } };
    case 'request-changes':
      return {
        to: 'revision_needed',
        changes: { reason: text, feedback: { findings: progress.reason, instruction: text } },
      };
    case 'resolve':
      return status === 'escalated'
        ? plain('pending_review')
        : { to: 'pending_merge', changes: { reason, freshnessConflicts: 0, voids: 0 } };
    case 'skip-qa': {
      const testing = runsFor(task).findLast(
        ({ taskType, sequence }) => taskType === 'testing' && sequence > progress.committedUpTo,
      );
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
      if (isHeld(task)) return release(task, text);
      return status === 'paused' ? { to: progress.pausedFrom ?? status } : startOver(task, reason);
  }
}

/** Goes on with the work as it is. An answer joins the goal, and brings a fresh allowance of attempts. */
function release({ progress: { blocker, reason, answers } }: PlanTask, answer: string | null): Move {
  if (blocker !== 'question') return { to: 'ready' };

  const settled = answer === null ? [] : [settledQuestion(reason ?? '', answer).trim()];
  return { to: 'ready', changes: { answers: [...answers, ...settled], roundFrom: lastSequence() } };
}

function startOver(
  { progress: { retries, answers, copied, startPoint, baseTips, committedUpTo } }: PlanTask,
  reason: string | null,
): Move {
  const kept = { answers, copied, startPoint, baseTips, committedUpTo };
  const round = { retries: retries + 1, roundFrom: lastSequence(), startsAfresh: true };
  return { to: 'ready', changes: { ...NO_PROGRESS, ...kept, ...round, reason } };
}
