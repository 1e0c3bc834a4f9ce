import type { Config } from '../../config/schema.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { refuseHomeInside } from '../../runs/freeze.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { EXIT, refusal, toAgentctlError } from '../../system/errors.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { traitsOf } from '../../workers/traits.ts';
import { BudgetReached } from '../runtime/budget.ts';
import { type Detached, detach } from '../runtime/detach.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { withLock } from '../runtime/lock.ts';
import { isQuestionForUser } from '../runtime/users-work.ts';
import { workerNamed } from '../runtime/workers.ts';
import * as contracts from './contracts.ts';
import { finish } from './finish.ts';
import { describeGuards } from './guards.ts';
import { lockSupervisor } from './lock.ts';
import { supervise } from './loop.ts';
import type { LongrunOptions } from './opening.ts';
import { prepare } from './prepare.ts';
import { type Report, reportOf } from './report.ts';
import { commandFor } from './root.ts';
import { loadSession, type Session, type Stop, saveSession, sessionPath } from './session.ts';
import { failure, limit, stoppedByUser } from './stops.ts';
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
  const { config, warnings } = loadProjectConfig(root);
  reportWarnings(observer, warnings);

  return withLock(lockSupervisor(root), async () => {
    const session = await prepare(root, options, config, observer);
    const { ending } = session.stretch;
    if (ending === null) introduce(session, config, observer);
    else observer.onNews?.(`Nothing is run or checked: this long run ended at ${ending.at}.`);
    return work(session, config);
  });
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

function stopFor(cause: unknown, root: string): Stop {
  const { code, message, hint, exitCode } = toAgentctlError(cause);
  if (cause instanceof BudgetReached) return limit(code, message, root);

  const outcome = isQuestionForUser(cause) ? 'blocked' : 'failed';
  if (code !== 'FLOW_INTERRUPTED') return { ...failure(code, `${message} ${hint}`, root), outcome, exitCode };

  const left = `Interrupted. A live iteration goes on to its end, unless you run: ${commandFor('stop --now', root)}`;
  return { ...stoppedByUser(left, root), code, exitCode: EXIT.stillRunning };
}
