import { exitCodeOf } from '../../evidence/status.ts';
import { type State, statusOf, textOf } from '../../notebook/format.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine } from '../../system/text.ts';
import { hasOutsideCause } from '../runtime/attempt-loop.ts';
import { survivedFixes } from './progress.ts';
import type { Iteration, Stop } from './session.ts';
import { blocked, failure, stoppedByUser } from './stops.ts';
import type { Supervision } from './supervision.ts';

/* The ways in which one run ends a stretch, short of `done`. */

/** What no further iteration can cure. A check whose program is missing is left to the worker, who may install it. */
export function failedOutside(result: SealedResult): boolean {
  return hasOutsideCause(result) && result.workerError?.code !== 'CHECK_SETUP';
}

export function outsideCause(result: SealedResult, supervision: Supervision): Stop | null {
  const { workerError: error } = result;
  const { root } = supervision.session;
  if (error === null || !failedOutside(result)) return null;
  // Then the guard or the request is the reason.
  if (!supervision.driver.mayGoOn()) return null;

  if (error.code === 'CANCELLED') return stoppedByUser(`Run ${result.runId} was cancelled.`, root);
  return { ...failure(error.code, error.message, root), exitCode: exitCodeOf(result) };
}

export function blockedByWorker(result: SealedResult, state: State, root: string): Stop | null {
  const hasAsked = result.workerError?.code === 'NEEDS_INPUT';
  if (!hasAsked && statusOf(state) !== 'blocked') return null;

  const needs = statusOf(state) === 'blocked' ? state.blockers.map(textOf).join('; ') : '';
  return blocked('NEEDS_INPUT', `The worker is blocked: ${oneLine(needs || result.summary, 2000)}`, root);
}

export function blockedByFailure(iterations: Iteration[], result: SealedResult, root: string): Stop | null {
  const tries = iterations.at(-1)?.checks ? survivedFixes(iterations) : null;
  if (tries === null) return null;

  const runs = tries.map(({ runId }) => runId).join(', ');
  const message = `The same failure survived ${tries.length} different fixes (runs ${runs}). ${result.workerError?.message}`;
  return blocked('SAME_FAILURE', message, root);
}
