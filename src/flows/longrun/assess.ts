import { historyOf } from '../../attempts/history.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { getRun } from '../../ledger/runs.ts';
import { itemText, phaseStatusOf } from '../../notebook/format.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine } from '../../system/text.ts';
import { workLeftBy } from '../../tasks/current-work.ts';
import { summarizeFailure } from '../../tasks/follow-up.ts';
import { endedInError } from '../runtime/attempt-loop.ts';
import { type Claims, readClaims, verifyClaim } from './claims.ts';
import { type Assessment, objectionsOf, writeInNotebook } from './notebook-edits.ts';
import { failureSignature, fingerprintOfChanges, ineffectiveFixes, NO_CHANGES } from './progress.ts';
import { type Iteration, iterationsOfPeriod, type LongrunRecord, type LongrunStop, saveSession } from './record.ts';
import { blocked, failure, stoppedByUser } from './stops.ts';
import type { Supervisor } from './supervisor.ts';
import { hasFailedToPrepare } from './worktree.ts';

/**
 * Compares what a worker wrote in the notebook with what its run showed, corrects the notebook, and records the
 * iteration. The record is written last, so after a kill this is done again. `endedUnwatched`: the run ended while no
 * supervisor was there, so an outside cause, such as a login, may have been mended since.
 */
export async function assessRun(result: SealedResult, supervisor: Supervisor, endedUnwatched: boolean): Promise<void> {
  const { session, observer } = supervisor;
  const claims = readClaims(result, session);
  const verdict = claims.saysDone ? await verifyClaim(result, claims, supervisor) : null;

  const isMending = claims.saysDone || claims.saysPhaseCompleted || phaseStatusOf(claims.before) === 'debugging';
  const observed = iterationOf(result, session, isMending);
  const stop =
    (verdict?.claim === 'refuted' ? null : verdict?.stop) ??
    (endedUnwatched ? null : outsideCauseStop(result, supervisor)) ??
    blockerIn(result, claims, observed, session);

  const assessment = { result, claims, verdict, stop };
  const iteration = { ...observed, criteria: verdict?.criteria ?? [], review: verdict?.review ?? null, stop };
  writeInNotebook(assessment, iteration, session);
  for (const objection of objectionsOf(assessment)) observer.onMessage?.(`  ${oneLine(objection, 400)}`);
  recordIteration(assessment, iteration, session);
}

/** The worker says that it is blocked, or the same failure has survived too many fixes. */
function blockerIn(result: SealedResult, claims: Claims, latest: Iteration, session: LongrunRecord) {
  // A note that is still to be delivered may be the answer, so the next worker gets to read it.
  if (claims.hasMissedNote) return null;

  const saysBlocked = phaseStatusOf(claims.state) === 'blocked';
  if (saysBlocked || result.workerError?.code === 'NEEDS_INPUT') {
    const needs = saysBlocked ? claims.state.blockers.map(itemText).join('; ') : '';
    return blocked('NEEDS_INPUT', `The worker is blocked: ${oneLine(needs || result.summary, 20_000)}`, session.root);
  }

  const tries = latest.checks && ineffectiveFixes([...iterationsOfPeriod(session), latest]);
  if (tries === null) return null;

  const runs = tries.map(({ runId }) => runId).join(', ');
  const message = `The same failure survived ${tries.length} different fixes (runs ${runs}). ${result.workerError?.message}`;
  return blocked('SAME_FAILURE', message, session.root);
}

function recordIteration(assessment: Assessment, iteration: Iteration, session: LongrunRecord): void {
  const { result, claims, verdict } = assessment;

  session.iterations.push(iteration);
  if (iteration.counts || verdict !== null) {
    session.hasPendingClaim = verdict?.claim === 'pending';
    session.feedback = [...objectionsOf(assessment), ...feedbackOn(result)];
  }
  if (iteration.counts && !claims.hasMissedNote) session.note = null;
  if (claims.gainedChecks !== null) {
    session.checks = claims.gainedChecks.checks;
    session.checkSource = claims.gainedChecks.source;
  }
  saveSession(session);
}

/** What the next worker is told about this run, if it failed. An iteration may leave checks failing without a false claim. */
function feedbackOn(result: SealedResult): string[] {
  const discrepancies = result.discrepancies.filter(({ code }) => code !== 'FALSE_DONE_CLAIM');
  const summary = summarizeFailure({ ...result, discrepancies });
  return summary === 'SUCCESS' ? [] : [summary];
}

/** What a run showed, before its claims are judged. */
function iterationOf(result: SealedResult, session: LongrunRecord, isMending: boolean): Iteration {
  const run = getRun(result.runId);
  const work = workLeftBy(run, historyOf(session.task));
  const commandsThat = (pass: boolean) =>
    result.commands.filter(({ failure }) => (failure === null) === pass).map(({ command }) => command);
  const [passed, failed] = [commandsThat(true), commandsThat(false)];
  const hasEverPassed = (command: string) =>
    session.failingAtStart?.includes(command) === false ||
    session.iterations.some(({ checks }) => checks?.passed.includes(command));

  return {
    runId: run.id,
    sequence: run.sequence,
    counts: run.taskType === 'implementation' && (run.attemptCounted || !failedOutside(result)),
    summary: oneLine(result.summary, 300),
    tree: work ? fingerprintOfChanges(work.changes) : (session.iterations.at(-1)?.tree ?? NO_CHANGES),
    checks: result.commands.length === 0 ? null : { passed, failed, signature: failureSignature(result.commands) },
    isFix: isMending || failed.some(hasEverPassed),
    hasCrashed: run.errorCode === 'WORKER_CRASHED',
    criteria: [],
    review: null,
    stop: null,
  };
}

/** An outside cause that no further iteration can mend. A check whose program is missing is left to the worker, who may install it. */
export function failedOutside(result: SealedResult): boolean {
  return endedInError(result) && (result.workerError?.code !== 'CHECK_SETUP' || hasFailedToPrepare(result));
}

export function outsideCauseStop(result: SealedResult, supervisor: Supervisor): LongrunStop | null {
  const { workerError: error } = result;
  const { root } = supervisor.session;
  if (error === null || !failedOutside(result)) return null;
  // A guard or a request to stop has cut the run short, and is reported instead.
  if (!supervisor.driver.mayGoOn()) return null;

  if (error.code === 'CANCELLED') return stoppedByUser(`Run ${result.runId} was cancelled.`, root);
  return { ...failure(error.code, error.message, root), exitCode: exitCodeOf(result) };
}
