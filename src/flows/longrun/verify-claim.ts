import { TESTS_WEAKENED } from '../../evidence/status.ts';
import { getRun, isLive } from '../../ledger/runs.ts';
import type { State } from '../../notebook/format.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine, plural } from '../../system/text.ts';
import { historyOf } from '../../tasks/history.ts';
import { openCycle } from '../cycles.ts';
import { checksOf, SUPERVISOR, termsOf, writeReview } from './contracts.ts';
import { criteriaOf, judgeCriteria } from './criteria.ts';
import { type Criterion, commandFor, type Stop } from './session.ts';
import { blocked, done, failure } from './stops.ts';
import type { Supervision } from './supervision.ts';

export type Finding = { criteria: Criterion[] } & (
  | { claim: 'holds'; stop: Stop }
  | { claim: 'refuted'; why: string }
  /** With no stop of its own, it is judged again as soon as the supervisor may. */
  | { claim: 'pending'; stop: Stop | null }
);

const MOST_REVIEWS = 3;
/** A reviewer that gave no usable answer may do better next time. One that is not set up will not. */
const WORTH_ANOTHER_REVIEW = ['FAILED', 'TIMEOUT', 'SUCCESS'];

/** Judges a `done` whose checks have passed. Green checks alone are not enough. */
export async function verifyClaim(result: SealedResult, state: State, supervision: Supervision): Promise<Finding> {
  const { session } = supervision;
  const texts = criteriaOf(state);
  const claimed = texts.map((text): Criterion => ({ text, status: 'claimed' }));

  const hasAcceptedWork = historyOf(session.task).decisions.some(({ kind }) => kind === 'accepted');
  if (result.taskModifiedFiles.length === 0 && !hasAcceptedWork)
    return { claim: 'refuted', criteria: [], why: 'nothing in the project has changed since this long run began' };

  const weakened = result.warnings.find(({ code }) => code === TESTS_WEAKENED);
  if (weakened !== undefined) {
    const message = `The worker says that it is done, but a person must look first. ${weakened.message}`;
    const next = `agentctl accept ${result.runId} --note "<why the tests may change>" && ${commandFor('run', session.root)}`;
    return { claim: 'pending', criteria: claimed, stop: { ...blocked(TESTS_WEAKENED, message, session.root), next } };
  }

  const { length } = checksOf(session);
  const evidence = length > 0 ? `${plural(length, 'check')} passed` : 'unverified, since there were no checks to run';
  if (session.crew.reviewer === null) return { claim: 'holds', criteria: claimed, stop: done(`Done: ${evidence}.`) };

  const review = await reviewOf(result, texts, supervision);
  if (!review?.deliverable) {
    const cause = review?.workerError?.message ?? 'Its answer was cut.';
    const stop = failure('REVIEW_FAILED', `The checks passed, but no review was made. ${cause}`, session.root);
    return { claim: 'pending', criteria: claimed, stop: supervision.mayGoOn() ? stop : null };
  }

  const criteria = judgeCriteria(texts, review);
  if (criteria.every(({ status }) => status === 'confirmed'))
    return {
      claim: 'holds',
      criteria,
      stop: done(`Done: ${evidence}, and ${review.workerType} confirmed every criterion.`),
    };

  const doubts = [...review.findings.map(({ severity, message }) => `[${severity}] ${message}`), ...review.limitations];
  const list = doubts.map((doubt) => `\n- ${oneLine(doubt, 1000)}`).join('');
  return { claim: 'refuted', criteria, why: `the review ${review.runId} did not confirm every criterion:${list}` };
}

/** A review that a killed supervisor had started is taken up. It is owed even when a limit on cost has just been reached. */
async function reviewOf(work: SealedResult, criteria: string[], supervision: Supervision) {
  const { session, driver, config } = supervision;
  const begun = historyOf(session.task).runs.findLast(
    (run) => run.taskType === 'review' && run.sequence > getRun(work.runId).sequence,
  );
  let review = begun && (isLive(begun) || begun.deliverable) ? await driver.follow(begun.id) : undefined;

  for (let tries = 0; tries < MOST_REVIEWS && !review?.deliverable && !supervision.mustEndNow(); tries++) {
    const mayDoBetter =
      WORTH_ANOTHER_REVIEW.includes(review?.status ?? '') || review?.workerError?.code === 'WORKER_CRASHED';
    if (review !== undefined && !(mayDoBetter && supervision.mayGoOn())) break;

    if (review !== undefined) openCycle(session.task, SUPERVISOR, 'The review gave no usable answer.');
    review = await driver.run(writeReview(session, criteria), {}, termsOf(session, config));
  }
  return review;
}
