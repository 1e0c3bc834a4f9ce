import { historyOf } from '../../attempts/history.ts';
import { discoverChecks, type ProjectChecks } from '../../checks/discover.ts';
import { getRun } from '../../ledger/runs.ts';
import { itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { requireState } from '../../notebook/notebook.ts';
import { testsToConfirm } from '../../runs/proof-under-review.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { unlessAgentctlError } from '../../system/errors.ts';
import { oneLine, plural } from '../../system/text.ts';
import { currentWork, workLeftBy } from '../../tasks/current-work.ts';
import { droppedByMerge, installNeeded } from '../../tasks/merge-warnings.ts';
import { standingHolds } from '../../tasks/release-hold.ts';
import { workChanges } from '../../verdict/changes.ts';
import { endedInError, runAttempts } from '../runtime/attempt-loop.ts';
import { openCycle } from '../runtime/cycles.ts';
import { isAlreadyFulfilled } from '../runtime/decisions.ts';
import { checksOf, hasMissedNote, runOptionsOf, SUPERVISOR, writeReview } from './contracts.ts';
import { criteriaOf, droppedCriteria, judgeCriteria, reviewRemarks } from './criteria.ts';
import { notebookRootOf, worktreeFolderOf } from './folders.ts';
import { restorePages, stateBefore } from './good-copy.ts';
import { fingerprintOfChanges } from './progress.ts';
import type { Criterion, LongrunRecord, LongrunStop, ReviewRemarks } from './record.ts';
import { done, failure, fulfilledStop, heldStop } from './stops.ts';
import type { Supervisor } from './supervisor.ts';
import { mergeIntoWorkspace } from './worktree.ts';

/** What a worker wrote in the notebook, with the facts against which it is judged. */
export interface Claims {
  /** The state before the worker ran. */
  before: NotebookState;
  /** The state as the worker left it, with the `dropped` criteria put back. */
  state: NotebookState;
  dropped: unknown[];
  /** What was wrong with the pages that have been put back. */
  flaws: string[];
  saysDone: boolean;
  saysPhaseCompleted: boolean;
  /** Why the run's checks are no evidence for the work. Null if they are. */
  whyUnverified: string | null;
  /** In a project that began with no checks, those that have been found since. They apply from now on. */
  gainedChecks: ProjectChecks | null;
  /** The user's note came after this worker had started. */
  hasMissedNote: boolean;
}

export type ClaimVerdict = { criteria: Criterion[]; review?: ReviewRemarks } & (
  | { claim: 'holds'; stop: LongrunStop }
  | { claim: 'refuted'; why: string }
  /** With no stop of its own, it is judged again as soon as the supervisor may. */
  | { claim: 'pending'; stop: LongrunStop | null }
);

const MOST_REVIEWS = 3;

const STILL_TO_CHECK: ClaimVerdict = { claim: 'pending', criteria: [], stop: null };

/** With any other error code, passing checks are no evidence for the work. */
const HARMLESS_CODES = [undefined, 'SCHEMA_MISMATCH', 'NO_CHANGE'];

/** After these, the next worker gets a worktree in which its work is merged with the user's. */
const FOR_THE_WORKER = ['APPLY_CONFLICT', 'COMBINED_CHECK_FAILED'];

/** Puts back the pages that cannot be read, and reads the rest. */
export function readClaims(result: SealedResult, session: LongrunRecord): Claims {
  const { root } = session;
  const flaws = restorePages(session);
  const before = stateBefore(root);
  const written = requireState(notebookRootOf(session));

  const dropped = droppedCriteria(before, written);
  const earlierPhases = new Set(before.completed_phases.map(itemText));
  const hasPassed = flaws.length === 0 && passedChecks(result, session);

  return {
    before,
    state: { ...written, done_criteria: [...written.done_criteria, ...dropped] },
    dropped,
    flaws,
    saysDone: phaseStatusOf(written) === 'done' || (result.taskType === 'validation' && session.hasPendingClaim),
    saysPhaseCompleted: written.completed_phases.some((phase) => !earlierPhases.has(itemText(phase))),
    whyUnverified: hasPassed ? null : `its checks did not pass (${result.workerError?.code ?? 'STATE_INVALID'})`,
    gainedChecks: session.checks.length === 0 ? checksFoundIn(worktreeFolderOf(session) ?? root) : null,
    hasMissedNote: hasMissedNote(result, session),
  };
}

export function isPhaseRefuted({ saysPhaseCompleted, whyUnverified }: Claims): boolean {
  return saysPhaseCompleted && whyUnverified !== null;
}

function passedChecks({ workerError, commands }: SealedResult, session: LongrunRecord): boolean {
  const hasRun = ({ command }: { command: string }) => commands.some((ran) => ran.command === command);
  return HARMLESS_CODES.includes(workerError?.code) && checksOf(session).every(hasRun);
}

function checksFoundIn(root: string): ProjectChecks | null {
  const found = unlessAgentctlError(() => discoverChecks(root));
  return found?.checks.length ? found : null;
}

/** Judges a `done`. Passing checks alone are not enough. */
export async function verifyClaim(result: SealedResult, claims: Claims, supervisor: Supervisor): Promise<ClaimVerdict> {
  const { session } = supervisor;
  const criteria = criteriaOf(claims.state).map((text): Criterion => ({ text, status: 'claimed' }));

  if (claims.hasMissedNote) return refuted('the user has left a note since this iteration began');
  if (claims.gainedChecks !== null) return STILL_TO_CHECK;
  if (claims.whyUnverified !== null) return refuted(claims.whyUnverified);
  if (!hasChangedAnything(result, session)) {
    // The checks alone are run only for a claim that has already waited for a decision.
    const isFulfilled = result.taskType === 'validation' || isAlreadyFulfilled(getRun(result.runId));
    if (isFulfilled) return { claim: 'pending', criteria, stop: fulfilledStop(result.runId, session.root) };
    return refuted('nothing in the project has changed since this long run began');
  }

  const hold = () => {
    const [run, history] = [getRun(result.runId), historyOf(session.task)];
    return heldStop(run.id, [...standingHolds(run, result, history), ...droppedByMerge(run, history)], session.root);
  };
  const mayBeReleased = session.crew.reviewer !== null && testsToConfirm(result).length > 0;
  if (!mayBeReleased && hold() !== null) return { claim: 'pending', criteria, stop: hold() };

  const verdict: ClaimVerdict =
    session.crew.reviewer === null
      ? { claim: 'holds', criteria, stop: done(`Done: ${evidenceOf(session)}.`) }
      : await judgeByReview(result, criteria, supervisor);
  if (verdict.claim !== 'holds') return verdict;
  if (await isOutdated(result, session)) return STILL_TO_CHECK;

  const stop = hold();
  if (stop !== null) return { ...verdict, claim: 'pending', stop };
  return session.worktree ? judgeByMerging(result, verdict, supervisor) : verdict;
}

/** The last condition of a `done` in a worktree. */
async function judgeByMerging(
  { runId, taskType, taskModifiedFiles, deliverable, commands }: SealedResult,
  verdict: ClaimVerdict & { claim: 'holds' },
  supervisor: Supervisor,
): Promise<ClaimVerdict> {
  // A person has accepted all of the work already.
  if (taskModifiedFiles.length === 0) return verdict;
  // Only a deliverable run is merged. For one whose answer was cut, that is a run of the checks alone.
  if (!deliverable && taskType === 'implementation' && commands.length > 0) return STILL_TO_CHECK;

  const refusal = await mergeIntoWorkspace(runId, supervisor);
  if (refusal === null) {
    const toInstall = installNeeded(getRun(runId), historyOf(supervisor.session.task)).map(({ message }) => message);
    const sentences = [verdict.stop.message, 'The work is in your workspace, and is not committed.', ...toInstall];
    return { ...verdict, stop: done(sentences.join(' ')) };
  }

  const { code, message, exitCode } = refusal;
  if (FOR_THE_WORKER.includes(code))
    return refuted(`it could not be merged with the user's changes. ${code}: ${message}`);

  const stop = failure(
    code,
    `The work is finished, but is not in your workspace yet. ${message}`,
    supervisor.session.root,
  );
  return { ...verdict, claim: 'pending', stop: supervisor.driver.mayGoOn() ? { ...stop, exitCode } : null };
}

function refuted(why: string): ClaimVerdict {
  return { claim: 'refuted', criteria: [], why };
}

function hasChangedAnything({ taskModifiedFiles }: SealedResult, { task }: LongrunRecord): boolean {
  return taskModifiedFiles.length > 0 || historyOf(task).decisions.some(({ kind }) => kind === 'accepted');
}

function evidenceOf(session: LongrunRecord): string {
  const { length } = checksOf(session);
  return length > 0 ? `${plural(length, 'check')} passed` : 'unverified, since there were no checks to run';
}

/**
 * Whether the files have changed since an iteration's checks ran: while no supervisor was there, or during the review.
 * This is not asked of the run that checks them again, or a file that is written all the time would never let it end.
 */
async function isOutdated({ runId, taskType, commands }: SealedResult, { task }: LongrunRecord): Promise<boolean> {
  if (taskType !== 'implementation' || commands.length === 0) return false;

  const [run, history] = [getRun(runId), historyOf(task)];
  const checked = workLeftBy(run, history);
  const now = await currentWork(run, history);
  return (
    checked === undefined ||
    fingerprintOfChanges(checked.changes) !== fingerprintOfChanges(now.changes) ||
    workChanges(checked.snapshot, now.snapshot, now).length > 0
  );
}

async function judgeByReview(work: SealedResult, claimed: Criterion[], supervisor: Supervisor): Promise<ClaimVerdict> {
  const { session } = supervisor;
  const texts = claimed.map(({ text }) => text);

  const review = await reviewClaim(work, texts, supervisor);
  if (!review?.deliverable) {
    const cause = review?.workerError?.message ?? 'Its answer was cut.';
    const stop = failure('REVIEW_FAILED', `The checks passed, but no review was made. ${cause}`, session.root);
    return { claim: 'pending', criteria: claimed, stop: supervisor.driver.mayGoOn() ? stop : null };
  }

  const criteria = judgeCriteria(texts, review);
  const remarks = reviewRemarks(review).map((remark) => oneLine(remark, 1000));
  const judged = { criteria, review: { runId: review.runId, remarks } };

  if (criteria.every(({ status }) => status === 'confirmed')) {
    const verdict = `Done: ${evidenceOf(session)}, and ${review.workerType} confirmed every criterion`;
    const rest = remarks.length === 0 ? '' : `, with ${plural(remarks.length, 'remark')} in run ${review.runId}`;
    return { claim: 'holds', ...judged, stop: done(`${verdict}${rest}.`) };
  }

  const list = remarks.map((remark) => `\n- ${remark}`).join('');
  return { claim: 'refuted', ...judged, why: `the review ${review.runId} did not confirm every criterion:${list}` };
}

/** A review that a killed supervisor had started is taken up. The first is made even if the budget has just been reached. */
function reviewClaim(work: SealedResult, criteria: string[], supervisor: Supervisor) {
  const { session, driver, config } = supervisor;
  const { sequence } = getRun(work.runId);
  const reviews = () =>
    historyOf(session.task).runs.filter((run) => run.taskType === 'review' && run.sequence > sequence);
  let tries = 0;

  return runAttempts<SealedResult | undefined>(driver, {
    runs: reviews,
    async next({ last }) {
      const earlier = reviews().at(-1);
      if (last === undefined && earlier?.deliverable) return { kind: 'follow', run: earlier, ignoresBudget: true };

      const mayDoBetter = last === undefined || (!last.deliverable && !endedInError(last) && driver.mayGoOn());
      if (!mayDoBetter || supervisor.mustEndNow()) return { end: last };
      return {
        kind: 'attempt',
        ignoresBudget: true,
        stopRules: { cap: { used: tries++, most: MOST_REVIEWS }, onStop: () => last },
        write() {
          if (last !== undefined) openCycle(session.task, SUPERVISOR, 'The review gave no usable answer.');
          return { contract: writeReview(session, criteria), options: runOptionsOf(session, config) };
        },
      };
    },
  });
}
