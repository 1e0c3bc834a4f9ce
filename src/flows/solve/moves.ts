import {
  isCapReached,
  isWorkspaceRun,
  needsDecision,
  type TaskHistory,
  type TaskStatus,
  taskStatusOf,
} from '../../attempts/task-state.ts';
import { isReadOnly, isReportTask, type TaskType } from '../../contract/contract.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { isInconclusive } from '../runtime/attempt-loop.ts';

/* solve keeps no state. Its next move follows from the task's history, so starting it again resumes it. */

export type SolveMove =
  | { kind: 'start' }
  | { kind: 'again' | 'recheck'; run: RunRecord }
  | { kind: 'review'; run: RunRecord; failedReview: RunRecord | undefined }
  /** `cause` is the run, or the review, that says what is wrong. */
  | { kind: 'retry' | 'lead'; run: RunRecord; cause: RunRecord }
  | { kind: 'dispatch-draft'; taskType: 'testing' | 'validation' }
  | { kind: 'finish'; run: RunRecord; review: RunRecord | undefined }
  | { kind: 'stop'; why: 'accepted' | 'closed' | 'halted' | 'takeover'; run: RunRecord | undefined };

interface SolveSituation {
  history: TaskHistory;
  dispatchId: string;
  taskType: TaskType;
  hasReviewer: boolean;
  hasLead: boolean;
  /** Whether this command saw the run end. */
  hasSeenEnd(run: RunRecord): boolean;
  /** Whether it is a review against the checklist, which solve wrote. */
  isOwnReview(review: RunRecord): boolean;
  hasBlockingFindings(review: RunRecord): boolean;
  /** Whether the task's files have changed since the run checked them. */
  isStale(run: RunRecord): Promise<boolean>;
}

export async function nextMove(situation: SolveSituation): Promise<SolveMove> {
  const { history, dispatchId, taskType, hasReviewer } = situation;
  const status = taskStatusOf(history);
  const { state, runs } = status;
  if (state === 'accepted' || state === 'closed' || state === 'halted')
    return { kind: 'stop', why: state, run: runs.at(-1) };

  const isWork = (run: RunRecord) => (isReportTask(taskType) ? run.taskType === taskType : isWorkspaceRun(run));
  const work = runs.findLast(isWork);
  const isDispatched = history.runs.some((run) => run.dispatchId === dispatchId);
  if (work === undefined || (!isDispatched && (state === 'open' || taskType !== 'implementation')))
    return { kind: 'start' };

  const isReviewed = hasReviewer && !isReadOnly(taskType);
  const reviews = isReviewed ? runs.filter((run) => run.taskType === 'review' && run.sequence > work.sequence) : [];
  const review = reviews.findLast(situation.isOwnReview);
  const latest = review ?? work;
  // Work that was cancelled before this command began is judged by what it left.
  const isJudged = latest.attemptCounted && !situation.hasSeenEnd(latest);
  if (needsDecision(latest) || (isInconclusive(latest) && !isJudged)) return { kind: 'again', run: latest };

  if (work.purpose === 'lead') return afterLead(work, status, situation);
  if (!work.deliverable) return afterFailure(work, status, situation);

  const isLeadsTesting = work.inTakeover && work.purpose === 'work' && work.taskType === 'testing';
  const needsValidation = isLeadsTesting && !isCapReached(status, 'takeover');
  if (needsValidation) return { kind: 'dispatch-draft', taskType: 'validation' };
  if (await situation.isStale(work))
    return state === 'takeover' ? { kind: 'dispatch-draft', taskType: 'validation' } : { kind: 'recheck', run: work };

  if (!isReviewed) return { kind: 'finish', run: work, review: undefined };
  // A review that did not happen is never an approval.
  if (!review?.deliverable) return { kind: 'review', run: work, failedReview: review };

  // Anybody's review can object. Only solve's own can approve.
  const objection = reviews.findLast((run) => run.deliverable && situation.hasBlockingFindings(run));
  return objection === undefined ? { kind: 'finish', run: work, review } : afterFailure(objection, status, situation);
}

function afterLead(run: RunRecord, status: TaskStatus, situation: SolveSituation): SolveMove {
  if (run.errorCode !== null && run.errorCode !== 'SCHEMA_MISMATCH') return afterFailure(run, status, situation);

  const wasTested = status.runs.some((one) => one.inTakeover && one.attemptCounted && one.taskType === 'testing');
  return { kind: 'dispatch-draft', taskType: wasTested ? 'validation' : 'testing' };
}

function afterFailure(cause: RunRecord, status: TaskStatus, { taskType, hasLead }: SolveSituation): SolveMove {
  if (status.state === 'takeover' && !isReportTask(taskType)) {
    const mayLead = hasLead && !isCapReached(status, 'lead') && !isCapReached(status, 'takeover');
    return mayLead ? { kind: 'lead', run: cause, cause } : { kind: 'stop', why: 'takeover', run: cause };
  }

  const run = status.runs.findLast((other) => other.taskType === taskType) ?? cause;
  return { kind: 'retry', run, cause };
}
