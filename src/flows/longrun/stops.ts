import { formatDuration } from '../../system/clock.ts';
import { EXIT } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import type { Spending } from '../../tasks/spending.ts';
import { limitReached } from '../runtime/budget.ts';
import { needsValidation } from './contracts.ts';
import { stagnantTail } from './progress.ts';
import { commandFor } from './root.ts';
import type { Session, Stop } from './session.ts';

/** Even with the guard on stagnation lifted, a worker that only ever crashes must not be started for ever. */
const MOST_CRASHES = 3;

export interface Circumstances {
  spending: Spending;
  isStopRequested: boolean;
}

/** Why no further iteration may start, if there is a reason. The first that applies is given. */
export function reasonToStop(session: Session, circumstances: Circumstances): Stop | null {
  const { iterations, root } = session;
  const { guards, afterIteration } = session.stretch;
  const own = iterations.slice(afterIteration);
  const stagnant = stagnantTail(iterations, afterIteration);
  const crashes = stagnant.slice(stagnant.findLastIndex(({ hasCrashed }) => !hasCrashed) + 1);
  const reached = (count: number, most: number) => most > 0 && count >= most;

  const last = own.at(-1);
  const early = last?.stop ?? reasonNotToGoOn(session, circumstances);
  if (early !== null || needsValidation(session)) return early;

  if (crashes.length >= MOST_CRASHES) {
    const message = `The worker crashed ${crashes.length} times in a row. ${last?.summary}`;
    return { ...failure('WORKER_CRASHED', message, root), next: `agentctl logs ${last?.runId}` };
  }
  if (reached(stagnant.length, guards.maxStagnantRuns)) {
    const message = `Stagnant: ${plural(stagnant.length, 'iteration')} in a row brought no new content and no better checks.`;
    return limit('STAGNANT', message, root);
  }
  if (reached(own.filter(({ counts }) => counts).length, guards.maxIterations))
    return limit('MAX_ITERATIONS', `The limit of ${plural(guards.maxIterations, 'iteration')} is reached.`, root);
  return null;
}

/** Those that also end a wait for a usage limit. */
export function reasonNotToGoOn(session: Session, { spending, isStopRequested }: Circumstances): Stop | null {
  const { root, stretch } = session;
  const { maxRuntimeSeconds, maxCost } = stretch.guards;
  if (isStopRequested) return stoppedByUser('Stopped on request.', root);

  if (isOutOfTime(session))
    return limit('MAX_RUNTIME', `The runtime limit of ${formatDuration(maxRuntimeSeconds * 1000)} is reached.`, root);

  const overspent = limitReached(spending, { maxCost });
  return overspent === null ? null : limit('BUDGET_REACHED', `The cost limit is reached: ${overspent}`, root);
}

export function isOutOfTime({ stretch: { guards, elapsedMs } }: Session): boolean {
  return guards.maxRuntimeSeconds > 0 && elapsedMs >= guards.maxRuntimeSeconds * 1000;
}

export function done(message: string): Stop {
  return { outcome: 'done', exitCode: EXIT.ok, code: 'DONE', message, next: null };
}

export function blocked(code: string, message: string, root: string): Stop {
  const next = `${commandFor('run', root)} --note "<your answer>"`;
  return { outcome: 'blocked', exitCode: EXIT.decision, code, message, next };
}

export function failure(code: string, message: string, root: string): Stop {
  return { outcome: 'failed', exitCode: EXIT.machine, code, message, next: commandFor('run', root) };
}

/** Exits as a cancelled run does. */
export function stoppedByUser(message: string, root: string): Stop {
  return { ...failure('STOPPED', message, root), outcome: 'stopped' };
}

function limit(code: string, message: string, root: string): Stop {
  return { outcome: 'limit', exitCode: EXIT.limit, code, message, next: commandFor('run', root) };
}
