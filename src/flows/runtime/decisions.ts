import { needsDecision } from '../../attempts/task-state.ts';
import { HOLD_CODES, type HoldCode } from '../../evidence/status.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import type { Warning } from '../../system/errors.ts';

/* What every flow says when it stops for a person's decision. */

export const ALREADY_FULFILLED = 'ALREADY_FULFILLED';

/** The checks passed before the worker began, and it changed nothing. */
export function isAlreadyFulfilled(run: RunRecord): boolean {
  return run.errorCode === 'NO_CHANGE' && needsDecision(run);
}

/** Either answer may be right, so the command for each is given. */
export function describeFulfilled(runId: string, commands: { countAsDone: string; goOn: string }): string {
  return [
    `The work seems to be done already: the checks passed before run ${runId}, and its worker changed nothing.`,
    `To count it as done: \`${commands.countAsDone}\`.`,
    `To go on: \`${commands.goOn}\`.`,
  ].join(' ');
}

/** Holds, and whatever else `accept` would want a note for, each after its code. Null if there are none. */
export function describeConcerns(concerns: Warning[]): string | null {
  return concerns.map(({ code, message }) => `${code}: ${message}`).join(' ') || null;
}

/** The hold with which a text from `describeConcerns` begins, if it does. */
export function holdCodeOf(reason: string | null): HoldCode | undefined {
  return HOLD_CODES.find((code) => reason?.startsWith(`${code}:`));
}
