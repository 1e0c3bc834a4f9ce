import { discoverChecks, type ProjectChecks } from '../../checks/discover.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { getRun } from '../../ledger/runs.ts';
import { type State, statusOf, textOf } from '../../notebook/format.ts';
import { restoreGoodCopy } from '../../notebook/good-copy.ts';
import { appendEntry, requireState, updateState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { AgentctlError } from '../../system/errors.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { workLeftBy } from '../../tasks/current-work.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { historyOf } from '../../tasks/history.ts';
import { checksOf, iterationCount } from './contracts.ts';
import { droppedCriteria } from './criteria.ts';
import { blockerEntry, logChecks, testRecords } from './entries.ts';
import { goodCopyPath, stateBefore } from './last-good.ts';
import { fingerprintOf, signatureOf, survivedFixes, UNTOUCHED } from './progress.ts';
import { type Iteration, type Session, type Stop, saveSession } from './session.ts';
import { blocked, failure, stoppedByUser } from './stops.ts';
import type { Supervision } from './supervision.ts';
import { type Finding, verifyClaim } from './verify-claim.ts';

/** With any other code, passing checks do not speak for the work. */
const HARMLESS = [undefined, 'SCHEMA_MISMATCH', 'NO_CHANGE'];

/**
 * Holds what a worker wrote in the notebook against what its run showed, corrects the notebook, and records the
 * iteration. The record is written last, so after a kill this is done again. `isOldNews`: the run ended while no
 * supervisor was there, so an outside cause, such as a login, may have been mended since.
 */
export async function assess(
  result: SealedResult,
  supervision: Supervision,
  { isOldNews = false } = {},
): Promise<void> {
  const { session, observer } = supervision;
  const { root } = session;
  const restored = restoreGoodCopy(root, goodCopyPath(root), session.objective);
  const [before, written] = [stateBefore(root), requireState(root)];
  const dropped = droppedCriteria(before, written);
  const state = { ...written, done_criteria: [...written.done_criteria, ...dropped] };

  const hasPassed = restored.length === 0 && passedChecks(result, session);
  const isClaim = statusOf(state) === 'done' || (result.taskType === 'validation' && session.hasPendingClaim);
  const isPhaseClaim = state.completed_phases.some(
    (phase) => !before.completed_phases.map(textOf).includes(textOf(phase)),
  );
  const failed = `its checks did not pass (${result.workerError?.code ?? 'STATE_INVALID'})`;

  const gained = session.checks.length === 0 ? gainedChecks(root) : null;

  let finding: Finding | null = null;
  if (isClaim && gained !== null) finding = { claim: 'pending', criteria: [], stop: null };
  else if (isClaim) finding = hasPassed ? await verifyClaim(result, state, supervision) : refuted(failed);

  const iteration = iterationOf(result, session, isClaim || isPhaseClaim || statusOf(before) === 'debugging');
  iteration.criteria = finding?.criteria ?? [];
  iteration.stop =
    (finding?.claim === 'refuted' ? null : finding?.stop) ??
    (isOldNews ? null : outsideCause(result, supervision)) ??
    blockedByWorker(result, state, root) ??
    blockedByFailure([...session.iterations.slice(session.stretch.afterIteration), iteration], result, root);

  const isPhaseRefuted = isPhaseClaim && !hasPassed;
  const objections = [
    ...restored.map((flaw) => `STATE_INVALID: ${flaw} The last good copy has been put back.`),
    finding?.claim === 'refuted' && `"done" does not hold, because ${finding.why}`,
    isPhaseRefuted && `The newly completed phase does not hold, because ${failed}`,
    dropped.length > 0 && `No criterion may be removed. These are back: ${listSome(dropped.map(textOf))}`,
  ].filter((objection) => objection !== false);

  const label = iteration.counts ? `Iteration ${iterationCount(session) + 1}` : 'Verification';
  logChecks(root, label, result, objections);
  updateState(root, {
    done_criteria: state.done_criteria,
    last_verified_at: hasPassed && result.commands.length > 0 ? result.finishedAt : before.last_verified_at,
    ...((isClaim || isPhaseClaim) && { tests_run: testRecords(state, result) }),
    ...(isPhaseRefuted && { completed_phases: before.completed_phases, current_phase: before.current_phase }),
    ...statusAfter(state, finding, isPhaseRefuted, iteration.stop),
  });
  if (iteration.stop?.outcome === 'blocked')
    appendEntry(root, 'blockers.md', blockerEntry(label, result, iteration.stop));

  for (const objection of objections) observer.onNews?.(`  ${oneLine(objection, 400)}`);
  if (gained !== null) Object.assign(session, { checks: gained.checks, checkSource: gained.source });
  session.iterations.push(iteration);
  session.hasPendingClaim =
    finding?.claim === 'pending' || (finding === null && session.hasPendingClaim && !iteration.counts);
  if (iteration.counts || finding !== null) session.feedback = [...objections, ...accountFor(result)];
  if (iteration.counts) session.note = null;
  saveSession(session);
}

/** A project that began with no checks is held to the first that it gains. */
function gainedChecks(root: string): ProjectChecks | null {
  try {
    const found = discoverChecks(root);
    return found.checks.length > 0 ? found : null;
  } catch (error) {
    if (error instanceof AgentctlError) return null;
    throw error;
  }
}

function refuted(why: string): Finding {
  return { claim: 'refuted', criteria: [], why };
}

function passedChecks({ workerError, commands }: SealedResult, session: Session): boolean {
  const hasRun = ({ command }: { command: string }) => commands.some((ran) => ran.command === command);
  return HARMLESS.includes(workerError?.code) && checksOf(session).every(hasRun);
}

function iterationOf(result: SealedResult, session: Session, isMending: boolean): Iteration {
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
    tree: work ? fingerprintOf(work.changes) : (session.iterations.at(-1)?.tree ?? UNTOUCHED),
    checks: result.commands.length === 0 ? null : { passed, failed, signature: signatureOf(result.commands) },
    isFix: isMending || failed.some(hasEverPassed),
    hasCrashed: run.errorCode === 'WORKER_CRASHED',
    criteria: [],
    stop: null,
  };
}

/** What no further iteration can cure. A check whose program is missing is left to the worker, who may install it. */
export function failedOutside({ status, workerError }: SealedResult): boolean {
  return status === 'ERROR' && workerError?.code !== 'WORKER_CRASHED' && workerError?.code !== 'CHECK_SETUP';
}

export function outsideCause(result: SealedResult, supervision: Supervision): Stop | null {
  const { workerError: error } = result;
  const { root } = supervision.session;
  if (error === null || !failedOutside(result)) return null;
  // Then the guard or the request is the reason.
  if (!supervision.mayGoOn()) return null;

  if (error.code === 'CANCELLED') return stoppedByUser(`Run ${result.runId} was cancelled.`, root);
  return { ...failure(error.code, error.message, root), exitCode: exitCodeOf(result) };
}

function blockedByWorker(result: SealedResult, state: State, root: string): Stop | null {
  const hasAsked = result.workerError?.code === 'NEEDS_INPUT';
  if (!hasAsked && statusOf(state) !== 'blocked') return null;

  const needs = statusOf(state) === 'blocked' ? state.blockers.map(textOf).join('; ') : '';
  return blocked('NEEDS_INPUT', `The worker is blocked: ${oneLine(needs || result.summary, 2000)}`, root);
}

function blockedByFailure(iterations: Iteration[], result: SealedResult, root: string): Stop | null {
  const tries = iterations.at(-1)?.checks ? survivedFixes(iterations) : null;
  if (tries === null) return null;

  const runs = tries.map(({ runId }) => runId).join(', ');
  const message = `The same failure survived ${tries.length} different fixes (runs ${runs}). ${result.workerError?.message}`;
  return blocked('SAME_FAILURE', message, root);
}

function statusAfter(
  state: State,
  finding: Finding | null,
  isPhaseRefuted: boolean,
  stop: Stop | null,
): Partial<State> {
  if (stop?.outcome === 'done') return { phase_status: 'done', blockers: [] };
  if (stop?.outcome === 'blocked') {
    const isRecorded = statusOf(state) === 'blocked' && state.blockers.length > 0;
    return { phase_status: 'blocked', blockers: isRecorded ? state.blockers : [...state.blockers, stop.message] };
  }
  if (finding?.claim === 'pending') return { phase_status: 'verifying' };
  return finding !== null || isPhaseRefuted ? { phase_status: 'debugging' } : {};
}

/** Nothing, after a run with nothing to learn from. An iteration that leaves checks failing has claimed nothing false. */
function accountFor(result: SealedResult): string[] {
  const discrepancies = result.discrepancies.filter(({ code }) => code !== 'FALSE_DONE_CLAIM');
  const account = accountOf({ ...result, discrepancies });
  return account === 'SUCCESS' ? [] : [account];
}
