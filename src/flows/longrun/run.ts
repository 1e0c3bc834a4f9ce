import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import type { Result } from '../../evidence/result.ts';
import { isLive } from '../../ledger/runs.ts';
import { restoreGoodCopy, saveGoodCopy } from '../../notebook/good-copy.ts';
import { refuseHomeInside } from '../../runs/freeze.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { EXIT, noticesFrom, refusal, toAgentctlError } from '../../system/errors.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { historyOf } from '../../tasks/history.ts';
import { traitsOf } from '../../workers/traits.ts';
import { configFoldersOf } from '../../workspace/locate.ts';
import { openCycle } from '../cycles.ts';
import { type Detached, detach } from '../detach.ts';
import type { FlowObserver } from '../driver.ts';
import { workerNamed } from '../workers.ts';
import { assess } from './assess.ts';
import * as contracts from './contracts.ts';
import { logChecks } from './entries.ts';
import { finish } from './finish.ts';
import { describeGuards } from './guards.ts';
import { goodCopyPath } from './last-good.ts';
import { lockSupervisor } from './lock.ts';
import { type LongrunOptions, prepare } from './prepare.ts';
import { type Report, reportOf } from './report.ts';
import { failedOutside, outsideCause } from './run-stops.ts';
import { commandFor, loadSession, type Session, type Stop, saveSession, sessionPath } from './session.ts';
import { failure, reasonToStop, stoppedByUser } from './stops.ts';
import { Supervision } from './supervision.ts';

/** Works on one objective until it is verifiably done, blocked or at a guard, and then says so. */
export function runLongrun(root: string, options: LongrunOptions, observer: FlowObserver = {}): Promise<Report> {
  return withSession(root, options, observer, async (session, config) => {
    if (session.stretch.ending !== null) return reportOf(session);

    session.stretch.pid = process.pid;
    saveSession(session);
    const supervision = new Supervision(session, config, observer);
    const stop = await supervise(supervision).catch((error) => stopFor(error, root));
    supervision.end();
    return finish(session, stop, config);
  });
}

/** Everything is settled here, where a refusal can be seen. The background process finds a session to go on with. */
export async function detachLongrun(
  root: string,
  options: LongrunOptions,
  observer: FlowObserver = {},
): Promise<Detached | Report> {
  const session = await withSession(root, options, observer, async (prepared) => prepared);
  if (session.stretch.ending !== null) return reportOf(session);

  const log = sessionPath(root, 'supervisor.log');
  return detach(['longrun', 'run', '--project', root], log, (pid) => loadSession(root)?.stretch.pid === pid);
}

async function withSession<Value>(
  root: string,
  options: LongrunOptions,
  observer: FlowObserver,
  work: (session: Session, config: Config) => Promise<Value>,
): Promise<Value> {
  refuseIfWorker();
  refuseHomeInside(root);
  const { config, warnings } = loadConfig(configFoldersOf(root));
  for (const warning of warnings) observer.onWarning?.(warning);

  const lock = lockSupervisor(root);
  try {
    const session = await prepare(root, options, config, observer);
    if (session.stretch.ending === null) introduce(session, config, observer);
    return await work(session, config);
  } finally {
    lock.release();
  }
}

function refuseIfWorker(): void {
  if (process.env[contracts.WORKER_VARIABLE] === '1') {
    throw refusal(
      'NESTED_SUPERVISOR',
      `${contracts.WORKER_VARIABLE} is set: this is a worker of a long run, and it may not start another supervisor.`,
      'Do one iteration, update .codex-longrun/, and end.',
    );
  }
  refuseIfNested('start a long run');
}

function introduce(
  { objective, crew, checks, checkSource, stretch }: Session,
  config: Config,
  { onNews }: FlowObserver,
): void {
  const commands = checks.map(({ command }) => `\`${oneLine(command, 80)}\``);
  onNews?.(`Objective: ${oneLine(objective)}`);
  onNews?.(`Worker: ${crew.worker}${crew.reviewer === null ? '' : `, reviewed by ${crew.reviewer}`}`);
  onNews?.(`Checks: ${checks.length === 0 ? 'none' : `${listSome(commands)} (from ${checkSource})`}`);
  const { cost } = traitsOf(workerNamed(config, crew.worker)).reports;
  onNews?.(`Guards: ${describeGuards(stretch.guards)}${cost === 'never' ? ` (${crew.worker} reports no cost)` : ''}`);
}

/** Each step follows from the session and the ledger, so after a kill it goes on where it was. */
async function supervise(supervision: Supervision): Promise<Stop> {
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

function stopFor(cause: unknown, root: string): Stop {
  const { code, message, hint, exitCode } = toAgentctlError(cause);
  if (code !== 'FLOW_INTERRUPTED') return { ...failure(code, `${message} ${hint}`, root), exitCode };

  const left = `Interrupted. A live iteration goes on to its end, unless you run: ${commandFor('stop --now', root)}`;
  return { ...stoppedByUser(left, root), code, exitCode: EXIT.stillRunning };
}
