import { isSpent, type Standing, standingOf, type TaskHistory } from '../../attempts/task-state.ts';
import { isMirrored, isReadOnly, type TaskType } from '../../contract/contract.ts';
import type { RunRecord } from '../../ledger/runs.ts';

/* solve keeps no state. Its next move follows from the task's history, so starting it again resumes it. */

export type Move =
  | { kind: 'start' }
  | { kind: 'follow' | 'again' | 'recheck' | 'review'; run: RunRecord }
  /** `cause` is the run, or the review, that says what is wrong. */
  | { kind: 'retry' | 'lead'; run: RunRecord; cause: RunRecord }
  | { kind: 'dispatch-draft'; taskType: 'testing' | 'validation' }
  | { kind: 'finish'; run: RunRecord; review: RunRecord | undefined }
  | {
      kind: 'stop';
      why: 'accepted' | 'closed' | 'halted' | 'takeover' | 'exhausted' | 'run';
      run: RunRecord | undefined;
    };

export interface Situation {
  history: TaskHistory;
  dispatchId: string;
  taskType: TaskType;
  hasReviewer: boolean;
  hasLead: boolean;
  /** Whether this solve saw the run end. A failure from before it may have been mended since. */
  witnessed(run: RunRecord): boolean;
  /** Whether it is a review against the checklist, which solve wrote. */
  isOwnReview(review: RunRecord): boolean;
  hasBlockingFindings(review: RunRecord): boolean;
  /** Whether the task's files have changed since the run checked them. */
  isStale(run: RunRecord): Promise<boolean>;
}

export async function nextMove(situation: Situation): Promise<Move> {
  const { history, dispatchId, taskType, hasReviewer } = situation;
  const standing = standingOf(history);
  const { state, runs } = standing;
  if (state === 'accepted' || state === 'closed' || state === 'halted')
    return { kind: 'stop', why: state, run: runs.at(-1) };

  const live = runs.find(({ finishedAt }) => finishedAt === null);
  if (live !== undefined) return { kind: 'follow', run: live };

  const work = runs.findLast((run) => (isMirrored(taskType) ? run.taskType === taskType : !isMirrored(run.taskType)));
  const isDispatched = history.runs.some((run) => run.dispatchId === dispatchId);
  if (work === undefined || (!isDispatched && (state === 'open' || taskType !== 'implementation')))
    return { kind: 'start' };

  const isReviewed = hasReviewer && !isReadOnly(taskType);
  const reviews = isReviewed ? runs.filter((run) => run.taskType === 'review' && run.sequence > work.sequence) : [];
  const review = reviews.findLast(situation.isOwnReview);
  const obstacle = outsideObstacle(review ?? work, situation);
  if (obstacle !== undefined) return obstacle;

  if (work.purpose === 'lead') return afterLead(work, standing, situation);
  if (!work.deliverable) return mend(work, standing, situation);

  const needsValidation = work.inTakeover && work.taskType === 'testing' && !isSpent(standing, 'takeover');
  if (needsValidation) return { kind: 'dispatch-draft', taskType: 'validation' };
  if (await situation.isStale(work))
    return state === 'takeover' ? { kind: 'dispatch-draft', taskType: 'validation' } : { kind: 'recheck', run: work };

  if (!isReviewed) return { kind: 'finish', run: work, review: undefined };
  // A review that did not happen is never an approval.
  if (!review?.deliverable)
    return isSpent(standing, 'review')
      ? { kind: 'stop', why: 'exhausted', run: review }
      : { kind: 'review', run: work };

  // Anybody's review can object. Only solve's own can approve.
  const objection = reviews.findLast((run) => run.deliverable && situation.hasBlockingFindings(run));
  return objection === undefined ? { kind: 'finish', run: work, review } : mend(objection, standing, situation);
}

/** A failure that another attempt at the work cannot cure. */
function outsideObstacle(run: RunRecord, { witnessed }: Situation): Move | undefined {
  const stop: Move = { kind: 'stop', why: 'run', run };
  if (run.errorCode === 'NEEDS_INPUT' && run.attemptCounted) return stop;
  if (run.errorCode === 'CANCELLED' && witnessed(run)) return stop;

  const wasJudged = run.purpose === 'recheck' && run.status === 'FAILED';
  if (run.errorCode === null || run.attemptCounted || wasJudged) return undefined;
  if (witnessed(run)) return stop;
  return { kind: run.errorCode === 'RATE_LIMIT' ? 'follow' : 'again', run };
}

function afterLead(run: RunRecord, standing: Standing, situation: Situation): Move {
  if (run.errorCode !== null && run.errorCode !== 'SCHEMA_MISMATCH') return mend(run, standing, situation);

  const wasTested = standing.runs.some(
    ({ inTakeover, taskType, attemptCounted }) => inTakeover && attemptCounted && taskType === 'testing',
  );
  return { kind: 'dispatch-draft', taskType: wasTested ? 'validation' : 'testing' };
}

function mend(cause: RunRecord, standing: Standing, { taskType, hasLead }: Situation): Move {
  if (standing.state === 'takeover' && !isMirrored(taskType)) {
    const mayLead = hasLead && !isSpent(standing, 'lead') && !isSpent(standing, 'takeover');
    return mayLead ? { kind: 'lead', run: cause, cause } : { kind: 'stop', why: 'takeover', run: cause };
  }

  const run = standing.runs.findLast((other) => other.taskType === taskType) ?? cause;
  return isSpent(standing, taskType) ? { kind: 'stop', why: 'exhausted', run: cause } : { kind: 'retry', run, cause };
}
