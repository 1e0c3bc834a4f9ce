import type { TaskHistory } from '../attempts/task-state.ts';
import type { Result } from '../evidence/result.ts';
import { holdsOf } from '../evidence/status.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { filesBehindProof, proofUnderReview, testsToConfirm } from '../runs/proof-under-review.ts';
import { readSealedResultAlone } from '../runs/sealed.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { haveSameFiles } from '../snapshot/snapshot.ts';
import { unlessAgentctlError, type Warning } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { blockingFindings } from '../workers/answer/answer.ts';

/** A reviewer has confirmed that the goal asked for the change to each old test that no longer passes. */
export interface HoldRelease {
  /** The worker that reviewed. */
  by: string;
  reviewRunId: string;
  heldRunId: string;
  tests: string[];
}

/**
 * Whether the task's latest usable review releases a run's hold. It is worked out from the sealed results and the
 * snapshots, so it lapses for any run in which one of the reviewed files differs.
 */
export function releaseOf(run: RunRecord, result: Result, history: TaskHistory): HoldRelease | null {
  const tests = testsToConfirm(result);
  const review = history.runs.findLast(({ taskType, deliverable }) => taskType === 'review' && deliverable);
  if (result.proof === undefined || tests.length === 0 || review === undefined) return null;

  const shown = proofUnderReview(loadPlan(review.id), history, review.sequence);
  const answer = unlessAgentctlError(() => readSealedResultAlone(review));
  if (shown === null || answer === undefined || blockingFindings(answer).length > 0) return null;

  const confirmed = new Set(answer.confirmedTests?.map(({ test }) => test.trim()));
  if (!tests.every((test) => shown.testsToConfirm.includes(test) && confirmed.has(test.trim()))) return null;

  const held = findSnapshot(observationsOf(run.id).snapshots.last ?? '');
  const reviewed = findSnapshot(observationsOf(review.id).snapshots.before ?? '');
  const files = [...shown.files, ...filesBehindProof(run, result.proof)];
  const isAsReviewed = [reviewed, findSnapshot(shown.snapshot)].every((other) => haveSameFiles(held, other, files));
  return isAsReviewed ? { by: review.worker, reviewRunId: review.id, heldRunId: run.id, tests } : null;
}

/** The holds on a run that no reviewer has released. */
export function standingHolds(run: RunRecord, result: Result, history: TaskHistory): Warning[] {
  return releaseOf(run, result, history) === null ? holdsOf(result) : [];
}

/** For the record. Null if there is no release. */
export function describeRelease(release: HoldRelease | null): string | null {
  if (release === null) return null;

  const { by, reviewRunId, heldRunId, tests } = release;
  const confirmed = `It confirmed that the goal asked for the change to: ${listSome(tests, tests.length)}.`;
  return `The review ${reviewRunId} by ${by} released the hold on run ${heldRunId}. ${confirmed}`;
}
