import { isReadOnly } from '../contract/contract.ts';
import type { Proof } from '../evidence/result.ts';
import { HOLD_CODES, holdsOf, TESTS_WEAKENED } from '../evidence/status.ts';
import type { Observations, ProofRecord } from '../job/observations.ts';
import { isProofOn, type RunPlan } from '../job/plan.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import type { Verdict } from './verdict.ts';

const NOTHING_COMPARED = {
  fixed: null,
  broken: null,
  missing: null,
  added: null,
  stillFailing: [],
  flaky: [],
  testFiles: [],
  signs: [],
  reviewerMayRelease: false,
};

/** Why a run's work is held, weakened tests first. Without a proof, the text of the tests decides. */
export function holdsIn(observations: Observations): Warning[] {
  const { proof, weakening } = observations;
  const holds = [...(proof?.holds ?? warningsFrom({ [TESTS_WEAKENED]: weakening })), ...holdsOf(observations)];
  return HOLD_CODES.flatMap((first) => holds.filter(({ code }) => code === first));
}

/** The `proof` of a run's result. */
export function describeProof(plan: RunPlan, observations: Observations, { error, deliverable }: Verdict): Proof {
  const failures = deliverable || error === null ? [] : [{ code: error.code, message: error.message }];
  const holds = holdsIn(observations);
  if (observations.proof !== null) return proofFrom(observations.proof, failures, holds);

  const off = (summary: string): Proof => ({ verdict: 'off', summary, ...NOTHING_COMPARED, reasons: [] });
  if (!isProofOn(plan)) return off('The proof is off');
  if (plan.contract.checks.length === 0) return off('Nothing was proved: the contract has no checks');
  if (isReadOnly(plan.contract.taskType)) return off('There was no change to prove');
  return { ...off('Nothing was proved: the run failed before that'), verdict: 'failed', reasons: failures };
}

export function proofFrom(record: ProofRecord, failures: Warning[], holds = record.holds): Proof {
  const { shown } = record;
  return {
    verdict: failures.length > 0 ? 'failed' : holds.length > 0 ? 'held' : 'proved',
    ...shown,
    reviewerMayRelease:
      shown.reviewerMayRelease && failures.length === 0 && holds.every(({ code }) => code === TESTS_WEAKENED),
    reasons: [...failures, ...holds],
  };
}
