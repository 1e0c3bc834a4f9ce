import { historyOf } from '../../attempts/history.ts';
import type { Result } from '../../evidence/result.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { summarizeFailure } from '../../tasks/follow-up.ts';
import { type RunRequest, runAttempts } from '../runtime/attempt-loop.ts';
import { openCycle } from '../runtime/cycles.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { assessRun, failedOutside, outsideCauseStop } from './assess.ts';
import * as contracts from './contracts.ts';
import { attachNotebook, notebookRootOf } from './folders.ts';
import { backUpPages, restorePages } from './good-copy.ts';
import { logChecks } from './notebook-edits.ts';
import { type LongrunRecord, type LongrunStop, saveSession } from './record.ts';
import { interruption, iterationCap, lackOfProgress } from './stops.ts';
import type { Supervisor } from './supervisor.ts';
import { cannotStartStop } from './worktree.ts';

/** Each run follows from the session and the ledger, so after a kill it goes on where it was. */
export function runIterations(supervisor: Supervisor): Promise<LongrunStop> {
  const { session, driver, observer } = supervisor;
  const unassessed = () =>
    historyOf(session.task).runs.filter(
      ({ taskType, purpose, sequence }) =>
        taskType === 'implementation' && purpose === 'work' && sequence > (session.iterations.at(-1)?.sequence ?? 0),
    );
  let endedUnwatched: RunRecord | undefined;

  return runAttempts<LongrunStop>(driver, {
    runs: unassessed,
    async next({ last }) {
      const outsideStop = last && (await recordResult(last, supervisor, last.runId === endedUnwatched?.id));
      if (outsideStop) return { end: outsideStop };

      endedUnwatched = unassessed().at(-1);
      if (endedUnwatched !== undefined) {
        observer.onMessage?.(`Taking up run ${endedUnwatched.id}.`);
        return { kind: 'follow', run: endedUnwatched, ignoresBudget: true };
      }

      const stop = session.iterations.slice(session.stretch.afterIteration).at(-1)?.stop ?? interruption(session);
      if (stop !== null) return { end: stop };
      if (contracts.needsValidation(session)) return { kind: 'attempt', write: () => writeValidation(supervisor) };

      const write = () => writeIteration(supervisor);
      // Where several limits are reached at once, the attempt loop is left to name the budget.
      if (driver.budgetReached() !== null) return { kind: 'attempt', write };

      const stuck = lackOfProgress(session);
      return stuck === null ? { kind: 'attempt', write, stopRules: iterationCap(session) } : { end: stuck };
    },
  });
}

/** Returns a stop only for a run of the checks alone that failed for an outside cause. Any other is on the record. */
async function recordResult(result: SealedResult, supervisor: Supervisor, endedUnwatched: boolean) {
  const { session, observer } = supervisor;
  const isChecksAlone = result.taskType === 'validation';
  if (isChecksAlone && failedOutside(result)) return outsideCauseStop(result, supervisor);

  const isBaseline = isChecksAlone && session.failingAtStart === null;
  const cannotStart = isBaseline ? cannotStartStop(result, session) : null;
  if (cannotStart !== null) return cannotStart;

  if (isBaseline) recordBaseline(session, result, observer);
  else await assessRun(result, supervisor, endedUnwatched);
  return null;
}

function writeIteration({ session, config, observer }: Supervisor): RunRequest {
  beginRun(session);
  session.failingAtStart ??= [];
  saveSession(session);

  observer.onMessage?.(`Iteration ${contracts.iterationCount(session) + 1}`);
  const options = contracts.runOptionsOf(session, contracts.withSandbox(config, session));
  return { contract: contracts.writeIteration(session), options };
}

/** The checks with no worker: before the first iteration, and for a claim of `done` that is still to be judged. */
function writeValidation({ session, config, observer }: Supervisor): RunRequest {
  beginRun(session);
  const isBaseline = session.failingAtStart === null;
  observer.onMessage?.(isBaseline ? 'The checks, before any work' : 'The checks, for the claim that it is done');
  return { contract: contracts.writeValidation(session), options: contracts.runOptionsOf(session, config) };
}

function beginRun(session: LongrunRecord): void {
  session.feedback.push(...restorePages(session));
  backUpPages(session);
  if (session.worktree) attachNotebook(session);
  openCycle(session.task, contracts.SUPERVISOR, `Iteration ${contracts.iterationCount(session) + 1}`);
}

function recordBaseline(session: LongrunRecord, result: Result, observer: FlowObserver): void {
  const failed = result.commands.filter(({ failure }) => failure !== null);
  const failing = failed.map(({ command }) => command);
  const unexcused = session.excused.filter((command) => !failing.includes(command));
  const toFix = failed.filter(({ command }) => !session.excused.includes(command));

  logChecks(notebookRootOf(session), 'Before the first iteration', result, []);
  session.failingAtStart = failing;
  if (toFix.length > 0)
    session.feedback.push(summarizeFailure({ ...result, status: 'FAILED', workerError: null, commands: toFix }));
  saveSession(session);

  const warnings = warningsFrom({
    CHECK_SETUP: result.workerError?.code === 'CHECK_SETUP' && result.workerError.message,
    NOT_EXCUSED: unexcused.length > 0 && `These pass now, so they are not excused: ${listSome(unexcused)}.`,
    NO_CHECKS: contracts.checksOf(session).length === 0 && 'Every check is excused, so `done` will be unverified.',
  });
  reportWarnings(observer, warnings);
}
