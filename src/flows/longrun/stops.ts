import { historyOf } from '../../attempts/history.ts';
import { formatDuration } from '../../system/clock.ts';
import { EXIT, type Warning } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import { spendingOf } from '../../tasks/usage.ts';
import { limitReached } from '../runtime/budget.ts';
import { ALREADY_FULFILLED, describeFulfilled } from '../runtime/decisions.ts';
import { iterationsWithoutProgress } from './progress.ts';
import type { LongrunRecord, LongrunStop } from './record.ts';
import { longrunCommand } from './root.ts';
import { requestedStop } from './supervisor-control.ts';

/** Even with the guard on stagnation lifted, a worker that only ever crashes must not be started for ever. */
const MOST_CRASHES = 3;

/** The limit on iterations, for the attempt loop. The user's 0 lifts it. */
export function iterationCap({ iterations, stretch, root }: LongrunRecord) {
  const { maxIterations } = stretch.guards;
  const used = iterations.slice(stretch.afterIteration).filter(({ counts }) => counts).length;
  const stop = limit('MAX_ITERATIONS', `The limit of ${plural(maxIterations, 'iteration')} is reached.`, root);
  return { cap: { used, most: maxIterations || null }, onStop: () => stop };
}

/** For a worker that keeps crashing, or whose iterations change nothing. */
export function lackOfProgress({ iterations, stretch, root }: LongrunRecord): LongrunStop | null {
  const { maxStagnantRuns } = stretch.guards;
  const stagnant = iterationsWithoutProgress(iterations, stretch.afterIteration);
  const crashes = stagnant.slice(stagnant.findLastIndex(({ hasCrashed }) => !hasCrashed) + 1);

  if (crashes.length >= MOST_CRASHES) {
    const last = iterations.at(-1);
    const message = `The worker crashed ${crashes.length} times in a row. ${last?.summary}`;
    return { ...failure('WORKER_CRASHED', message, root), next: `agentctl logs ${last?.runId}` };
  }
  if (maxStagnantRuns === 0 || stagnant.length < maxStagnantRuns) return null;

  const message = `Stagnant: ${plural(stagnant.length, 'iteration')} in a row brought no new content and no better checks.`;
  return limit('STAGNANT', message, root);
}

/** The user's request, or the limit on runtime. Either also ends a wait for a usage limit. */
export function interruption(session: LongrunRecord): LongrunStop | null {
  const { root, stretch } = session;
  if (requestedStop(root) !== null) return stoppedByUser('Stopped on request.', root);
  if (!isOutOfTime(session)) return null;

  const runtime = formatDuration(stretch.guards.maxRuntimeSeconds * 1000);
  return limit('MAX_RUNTIME', `The runtime limit of ${runtime} is reached.`, root);
}

/** Says which limit on cost or tokens the runs since the last stop have reached, if any. */
export function budgetReached({ task, stretch }: LongrunRecord): string | null {
  const spending = spendingOf(historyOf(task).runs.filter(({ sequence }) => sequence > stretch.afterSequence));
  const cost = limitReached(spending, { maxCost: stretch.guards.maxCost });
  const tokens = limitReached(spending, { maxTokens: stretch.guards.maxTokens });
  return cost === null ? tokens && `The limit on tokens is reached: ${tokens}` : `The cost limit is reached: ${cost}`;
}

export function isOutOfTime({ stretch: { guards, elapsedMs } }: LongrunRecord): boolean {
  return guards.maxRuntimeSeconds > 0 && elapsedMs >= guards.maxRuntimeSeconds * 1000;
}

export function done(message: string): LongrunStop {
  return { outcome: 'done', exitCode: EXIT.ok, code: 'DONE', message, next: null };
}

export function blocked(code: string, message: string, root: string): LongrunStop {
  const next = `${longrunCommand('run', root)} --note "<your answer>"`;
  return { outcome: 'blocked', exitCode: EXIT.decision, code, message, next };
}

/** For a `done` whose work is held. Null if it is not. */
export function heldStop(runId: string, holds: Warning[], root: string): LongrunStop | null {
  if (holds[0] === undefined) return null;

  const why = holds.map(({ message }) => message).join(' ');
  const message = `The worker says that it is done, but a person must look first. ${why}`;
  const next = `agentctl accept ${runId} --note "<why this is right>" && ${longrunCommand('run', root)}`;
  return { ...blocked(holds[0].code, message, root), next };
}

export function fulfilledStop(runId: string, root: string): LongrunStop {
  const run = longrunCommand('run', root);
  const commands = { countAsDone: `${run} --already-done`, goOn: `${run} --note "<what is missing>"` };
  return { ...blocked(ALREADY_FULFILLED, describeFulfilled(runId, commands), root), next: commands.goOn };
}

export function failure(code: string, message: string, root: string): LongrunStop {
  return { outcome: 'failed', exitCode: EXIT.machine, code, message, next: longrunCommand('run', root) };
}

/** Exits as a cancelled run does. */
export function stoppedByUser(message: string, root: string): LongrunStop {
  return { ...failure('STOPPED', message, root), outcome: 'stopped' };
}

export function limit(code: string, message: string, root: string): LongrunStop {
  return { outcome: 'limit', exitCode: EXIT.limit, code, message, next: longrunCommand('run', root) };
}
