import { historyOf } from '../../attempts/history.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { getRun } from '../../ledger/runs.ts';
import { itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { appendEntry, updateState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine } from '../../system/text.ts';
import { workLeftBy } from '../../tasks/current-work.ts';
import { summarizeFailure } from '../../tasks/follow-up.ts';
import { hasOutsideCause } from '../runtime/attempt-loop.ts';
import { type Claims, readClaims } from './claims.ts';
import { iterationCount } from './contracts.ts';
import {
  type Assessment,
  blockerEntry,
  logChecks,
  noteEntry,
  objectionsOf,
  stateCorrections,
} from './notebook-edits.ts';
import { failureSignature, fingerprintOfChanges, ineffectiveFixes, NO_CHANGES } from './progress.ts';
import { type Iteration, type LongrunSession, type LongrunStop, saveSession } from './session.ts';
import { blocked, failure, stoppedByUser } from './stops.ts';
import type { Supervisor } from './supervisor.ts';
import { verifyClaim } from './verify-claim.ts';

/**
 * Compares what a worker wrote in the notebook with what its run showed, corrects the notebook, and records the
 * iteration. The record is written last, so after a kill this is done again. `endedUnwatched`: the run ended while no
 * supervisor was there, so an outside cause, such as a login, may have been mended since.
 */
export async function assessRun(result: SealedResult, supervisor: Supervisor, endedUnwatched: boolean): Promise<void> {
  const { session, observer } = supervisor;
  const claims = readClaims(result, session);
  const finding = claims.saysDone ? await verifyClaim(result, claims, supervisor) : null;

  const isMending = claims.saysDone || claims.saysPhaseCompleted || phaseStatusOf(claims.before) === 'debugging';
  const observed = iterationOf(result, session, isMending);
  const stop =
    (finding?.claim === 'refuted' ? null : finding?.stop) ??
    (endedUnwatched ? null : outsideCauseStop(result, supervisor)) ??
    blockerIn(result, claims, observed, session);

  const ruling = { claims, finding, stop };
  const iteration = { ...observed, criteria: finding?.criteria ?? [], review: finding?.review ?? null, stop };
  writeInNotebook(result, ruling, iteration, session);
  for (const objection of objectionsOf(ruling)) observer.onMessage?.(`  ${oneLine(objection, 400)}`);
  recordIteration(result, ruling, iteration, session);
}

/** A note that is still to be delivered may be the answer, so the next worker gets to read it. */
function blockerIn(
  result: SealedResult,
  claims: Claims,
  latest: Iteration,
  session: LongrunSession,
): LongrunStop | null {
  if (claims.hasMissedNote) return null;

  const { root, iterations, stretch } = session;
  return (
    blockedByWorker(result, claims.state, root) ??
    blockedByFailure([...iterations.slice(stretch.afterIteration), latest], result, root)
  );
}

function writeInNotebook(
  result: SealedResult,
  ruling: Assessment,
  { counts, stop }: Iteration,
  session: LongrunSession,
): void {
  const { root, note } = session;
  const label = counts ? `Iteration ${iterationCount(session) + 1}` : 'Verification';

  logChecks(root, label, result, objectionsOf(ruling));
  updateState(root, stateCorrections(ruling, result));
  if (stop?.outcome === 'blocked') appendEntry(root, 'blockers.md', blockerEntry(label, result, stop));
  if (note !== null && counts && !ruling.claims.hasMissedNote)
    appendEntry(root, 'decisions.md', noteEntry(result, note));
}

function recordIteration(
  result: SealedResult,
  ruling: Assessment,
  iteration: Iteration,
  session: LongrunSession,
): void {
  const { finding, claims } = ruling;
  const changesFeedback = iteration.counts || finding !== null;

  session.iterations.push(iteration);
  if (changesFeedback) {
    session.hasPendingClaim = finding?.claim === 'pending';
    session.feedback = [...objectionsOf(ruling), ...feedbackOn(result)];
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
  const account = summarizeFailure({ ...result, discrepancies });
  return account === 'SUCCESS' ? [] : [account];
}

/** What a run showed, before its claims are judged. */
function iterationOf(result: SealedResult, session: LongrunSession, isMending: boolean): Iteration {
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
  return hasOutsideCause(result) && result.workerError?.code !== 'CHECK_SETUP';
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

function blockedByWorker(result: SealedResult, state: NotebookState, root: string): LongrunStop | null {
  const hasAsked = result.workerError?.code === 'NEEDS_INPUT';
  if (!hasAsked && phaseStatusOf(state) !== 'blocked') return null;

  const needs = phaseStatusOf(state) === 'blocked' ? state.blockers.map(itemText).join('; ') : '';
  return blocked('NEEDS_INPUT', `The worker is blocked: ${oneLine(needs || result.summary, 2000)}`, root);
}

function blockedByFailure(iterations: Iteration[], result: SealedResult, root: string): LongrunStop | null {
  const tries = iterations.at(-1)?.checks ? ineffectiveFixes(iterations) : null;
  if (tries === null) return null;

  const runs = tries.map(({ runId }) => runId).join(', ');
  const message = `The same failure survived ${tries.length} different fixes (runs ${runs}). ${result.workerError?.message}`;
  return blocked('SAME_FAILURE', message, root);
}
