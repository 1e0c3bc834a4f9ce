import { type State, statusOf, textOf } from '../../notebook/format.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { listSome } from '../../system/text.ts';
import { type Claims, isPhaseRefuted } from './claims.ts';
import { testRecords } from './entries.ts';
import type { Stop } from './session.ts';
import type { Finding } from './verify-claim.ts';

/* Where the supervisor overrules what a worker wrote in the state. */

export interface Ruling {
  claims: Claims;
  /** On `done`. Null if that was not claimed. */
  finding: Finding | null;
  stop: Stop | null;
}

/** For the test log and the next worker. */
export function objectionsOf({ claims, finding }: Ruling): string[] {
  const { flaws, setback, dropped } = claims;
  return [
    ...flaws.map((flaw) => `STATE_INVALID: ${flaw} The last good copy has been put back.`),
    finding?.claim === 'refuted' && `"done" does not hold, because ${finding.why}`,
    isPhaseRefuted(claims) && `The newly completed phase does not hold, because ${setback}`,
    dropped.length > 0 && `No criterion may be removed or reworded. These are back: ${listSome(dropped.map(textOf))}`,
  ].filter((objection) => objection !== false);
}

export function correctionsOf(ruling: Ruling, result: SealedResult): Partial<State> {
  const { claims } = ruling;
  const { before, state, saysDone, saysPhaseCompleted, setback } = claims;
  const isVerified = setback === null && result.commands.length > 0;

  return {
    done_criteria: state.done_criteria,
    last_verified_at: isVerified ? result.finishedAt : before.last_verified_at,
    ...((saysDone || saysPhaseCompleted) && { tests_run: testRecords(state, result) }),
    ...(isPhaseRefuted(claims) && { completed_phases: before.completed_phases, current_phase: before.current_phase }),
    ...statusAfter(ruling),
  };
}

function statusAfter({ claims, finding, stop }: Ruling): Partial<State> {
  const { blockers } = claims.state;
  const saysBlocked = statusOf(claims.state) === 'blocked';

  if (stop?.outcome === 'done') return { phase_status: 'done', blockers: [] };
  if (stop?.outcome === 'blocked') {
    const isRecorded = saysBlocked && blockers.length > 0;
    return { phase_status: 'blocked', blockers: isRecorded ? blockers : [...blockers, stop.message] };
  }
  if (saysBlocked && claims.hasMissedNote) return { phase_status: 'implementing', blockers: [] };
  if (finding?.claim === 'pending') return { phase_status: 'verifying' };
  return finding !== null || isPhaseRefuted(claims) ? { phase_status: 'debugging' } : {};
}
