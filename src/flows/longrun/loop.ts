import { historyOf } from '../../attempts/history.ts';
import type { Result } from '../../evidence/result.ts';
import { isLive } from '../../ledger/runs.ts';
import { restoreGoodCopy, saveGoodCopy } from '../../notebook/good-copy.ts';
import { noticesFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { openCycle } from '../runtime/cycles.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { assess } from './assess.ts';
import * as contracts from './contracts.ts';
import { logChecks } from './entries.ts';
import { goodCopyPath } from './last-good.ts';
import { failedOutside, outsideCause } from './run-stops.ts';
import { type Session, type Stop, saveSession } from './session.ts';
import { reasonToStop } from './stops.ts';
import type { Supervision } from './supervision.ts';

/** Each step follows from the session and the ledger, so after a kill it goes on where it was. */
export async function supervise(supervision: Supervision): Promise<Stop> {
  const { session, driver, observer } = supervision;

  for (;;) {
    const unassessed = historyOf(session.task).runs.findLast(
      ({ taskType, purpose, sequence }) =>
        taskType === 'implementation' && purpose === 'work' && sequence > (session.iterations.at(-1)?.sequence ?? 0),
    );
    if (unassessed !== undefined) {
      observer.onNews?.(`Taking up run ${unassessed.id}.`);
      const result = await driver.follow(unassessed.id);
      await assess(result, supervision, { isOldNews: result.runId === unassessed.id && !isLive(unassessed) });
    }

    const stop = reasonToStop(session, supervision.circumstances);
    if (stop !== null) return stop;

    beginRun(session);
    if (!contracts.needsValidation(session)) {
      await iterate(supervision);
      continue;
    }

    const obstacle = await validate(supervision);
    if (obstacle !== null) return obstacle;
  }
}

async function iterate(supervision: Supervision): Promise<void> {
  const { session, driver, config, observer } = supervision;
  session.failingAtStart ??= [];
  saveSession(session);

  observer.onNews?.(`Iteration ${contracts.iterationCount(session) + 1}`);
  const terms = contracts.termsOf(session, contracts.withSandbox(config, session));
  await assess(await driver.run(contracts.writeIteration(session), {}, terms), supervision);
}

/** Runs the checks with no worker: before the first iteration, and for a claim that an earlier stretch left pending. */
async function validate(supervision: Supervision): Promise<Stop | null> {
  const { session, driver, config, observer } = supervision;
  const isBaseline = session.failingAtStart === null;
  observer.onNews?.(isBaseline ? 'The checks, before any work' : 'The checks, for the claim that it is done');

  const result = await driver.run(contracts.writeValidation(session), {}, contracts.termsOf(session, config));
  if (failedOutside(result)) return outsideCause(result, supervision);

  if (isBaseline) recordBaseline(session, result, observer);
  else await assess(result, supervision);
  return null;
}

function beginRun(session: Session): void {
  const { root, objective, task } = session;
  session.feedback.push(...restoreGoodCopy(root, goodCopyPath(root), objective));
  saveGoodCopy(root, goodCopyPath(root));
  openCycle(task, contracts.SUPERVISOR, `Iteration ${contracts.iterationCount(session) + 1}`);
}

function recordBaseline(session: Session, result: Result, observer: FlowObserver): void {
  const failing = result.commands.filter(({ failure }) => failure !== null).map(({ command }) => command);
  const unexcused = session.excused.filter((command) => !failing.includes(command));
  const standing = result.commands.filter(
    ({ command, failure }) => failure !== null && !session.excused.includes(command),
  );

  logChecks(session.root, 'Before the first iteration', result, []);
  session.failingAtStart = failing;
  if (standing.length > 0)
    session.feedback.push(accountOf({ ...result, status: 'FAILED', workerError: null, commands: standing }));
  saveSession(session);

  const warnings = noticesFrom({
    CHECK_SETUP: result.workerError?.code === 'CHECK_SETUP' && result.workerError.message,
    NOT_EXCUSED: unexcused.length > 0 && `These pass now, so they are not excused: ${listSome(unexcused)}.`,
    NO_CHECKS: contracts.checksOf(session).length === 0 && 'Every check is excused, so `done` will be unverified.',
  });
  for (const warning of warnings) observer.onWarning?.(warning);
}
