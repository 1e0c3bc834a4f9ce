import { statusOf } from '../../notebook/format.ts';
import { appendEntry, updateState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine } from '../../system/text.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { type Claims, readClaims } from './claims.ts';
import { iterationCount } from './contracts.ts';
import { correctionsOf, objectionsOf, type Ruling } from './corrections.ts';
import { blockerEntry, logChecks, noteEntry } from './entries.ts';
import { iterationOf } from './iteration.ts';
import { blockedByFailure, blockedByWorker, outsideCause } from './run-stops.ts';
import { type Iteration, type Session, type Stop, saveSession } from './session.ts';
import type { Supervision } from './supervision.ts';
import { verifyClaim } from './verify-claim.ts';

/**
 * Compares what a worker wrote in the notebook with what its run showed, corrects the notebook, and records the
 * iteration. The record is written last, so after a kill this is done again. `endedUnwatched`: the run ended while no
 * supervisor was there, so an outside cause, such as a login, may have been mended since.
 */
export async function assess(result: SealedResult, supervision: Supervision, endedUnwatched: boolean): Promise<void> {
  const { session, observer } = supervision;
  const claims = readClaims(result, session);
  const finding = claims.saysDone ? await verifyClaim(result, claims, supervision) : null;

  const isMending = claims.saysDone || claims.saysPhaseCompleted || statusOf(claims.before) === 'debugging';
  const observed = iterationOf(result, session, isMending);
  const stop =
    (finding?.claim === 'refuted' ? null : finding?.stop) ??
    (endedUnwatched ? null : outsideCause(result, supervision)) ??
    blockerIn(result, claims, observed, session);

  const ruling = { claims, finding, stop };
  const iteration = { ...observed, criteria: finding?.criteria ?? [], review: finding?.review ?? null, stop };
  writeInNotebook(result, ruling, iteration, session);
  for (const objection of objectionsOf(ruling)) observer.onNews?.(`  ${oneLine(objection, 400)}`);
  record(result, ruling, iteration, session);
}

/** A note that is still to be delivered may be the answer, so the next worker gets to read it. */
function blockerIn(result: SealedResult, claims: Claims, latest: Iteration, session: Session): Stop | null {
  if (claims.hasMissedNote) return null;

  const { root, iterations, stretch } = session;
  return (
    blockedByWorker(result, claims.state, root) ??
    blockedByFailure([...iterations.slice(stretch.afterIteration), latest], result, root)
  );
}

function writeInNotebook(result: SealedResult, ruling: Ruling, { counts, stop }: Iteration, session: Session): void {
  const { root, note } = session;
  const label = counts ? `Iteration ${iterationCount(session) + 1}` : 'Verification';

  logChecks(root, label, result, objectionsOf(ruling));
  updateState(root, correctionsOf(ruling, result));
  if (stop?.outcome === 'blocked') appendEntry(root, 'blockers.md', blockerEntry(label, result, stop));
  if (note !== null && counts && !ruling.claims.hasMissedNote)
    appendEntry(root, 'decisions.md', noteEntry(result, note));
}

function record(result: SealedResult, ruling: Ruling, iteration: Iteration, session: Session): void {
  const { finding, claims } = ruling;
  const hasNews = iteration.counts || finding !== null;

  session.iterations.push(iteration);
  if (hasNews) {
    session.hasPendingClaim = finding?.claim === 'pending';
    session.feedback = [...objectionsOf(ruling), ...accountFor(result)];
  }
  if (iteration.counts && !claims.hasMissedNote) session.note = null;
  if (claims.gainedChecks !== null) {
    session.checks = claims.gainedChecks.checks;
    session.checkSource = claims.gainedChecks.source;
  }
  saveSession(session);
}

/** Nothing, after a run with nothing to learn from. An iteration that leaves checks failing has claimed nothing false. */
function accountFor(result: SealedResult): string[] {
  const discrepancies = result.discrepancies.filter(({ code }) => code !== 'FALSE_DONE_CLAIM');
  const account = accountOf({ ...result, discrepancies });
  return account === 'SUCCESS' ? [] : [account];
}
