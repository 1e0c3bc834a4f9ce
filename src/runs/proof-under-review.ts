import { isWorkspaceRun, lastWork, type TaskHistory } from '../attempts/task-state.ts';
import { goalOf } from '../contract/goal.ts';
import type { Proof, Result } from '../evidence/result.ts';
import type { ProofUnderReview } from '../job/job.ts';
import type { RunPlan } from '../job/plan.ts';
import { getRun, type RunRecord } from '../ledger/runs.ts';
import { unique } from '../system/collections.ts';
import { unlessAgentctlError } from '../system/errors.ts';
import { readSealedResultAlone } from './sealed.ts';
import { loadPlan, observationsOf } from './stored-run.ts';

/** More than this are left to a person: a reviewer could not look at each of them. */
const MOST_TESTS_TO_CONFIRM = 100;

/**
 * The proof that a review is shown: that of the task's latest proved or held run before the position `end`, unless a flow
 * names another run. Null if there is none.
 */
export function proofUnderReview(review: RunPlan, history: TaskHistory, end: number): ProofUnderReview | null {
  if (review.contract.taskType !== 'review') return null;

  const earlier = history.runs.filter(({ sequence }) => sequence < end);
  const named = review.flow?.provedRun;
  const run = named === undefined ? earlier.findLast((one) => provedResultOf(one) !== undefined) : getRun(named);
  const result = run && provedResultOf(run);
  if (run === undefined || result === undefined) return null;

  const work = lastWork(earlier);
  return {
    runId: run.id,
    proof: result.proof,
    goal: work === undefined ? null : goalOf(loadPlan(work.id).contract),
    snapshot: observationsOf(run.id).snapshots.last ?? '',
    files: filesBehindProof(run, result.proof),
    testsToConfirm: testsToConfirm(result),
  };
}

/** A run's result, if its work was proved or held. One that cannot be trusted proves nothing. */
export function provedResultOf(run: RunRecord): (Result & { proof: Proof }) | undefined {
  if (!run.deliverable || !isWorkspaceRun(run)) return undefined;

  const result = unlessAgentctlError(() => readSealedResultAlone(run));
  return result?.proof && isJudgedByProof(result) ? { ...result, proof: result.proof } : undefined;
}

/** What a run proved or failed to prove, in a sentence. Null if it has not ended, or the proof was off. */
export function proofSummaryOf(run: RunRecord | undefined): string | null {
  const result = run && unlessAgentctlError(() => readSealedResultAlone(run));
  return result?.proof && isJudgedByProof(result) ? result.proof.summary : null;
}

/** False for a result of an older release, and wherever the proof was off. */
export function isJudgedByProof({ proof }: Pick<Result, 'proof'>): boolean {
  return proof !== undefined && proof.verdict !== 'off';
}

/** What a reviewer must confirm to release the hold: tests, or test files where the runner names no tests. Empty if it may not. */
export function testsToConfirm({ proof }: Pick<Result, 'proof'>): string[] {
  if (!proof?.reviewerMayRelease) return [];

  const tests = proof.broken?.length ? proof.broken : proof.testFiles;
  return tests.length > MOST_TESTS_TO_CONFIRM ? [] : unique(tests);
}

/** The task's files, and whatever else had changed that tests stand on. */
export function filesBehindProof(run: RunRecord, { testFiles }: Proof): string[] {
  return unique([...observationsOf(run.id).taskFiles, ...testFiles]);
}
