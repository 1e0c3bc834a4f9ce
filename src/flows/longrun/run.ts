import type { Config } from '../../config/config.ts';
import { notebookPath } from '../../notebook/notebook.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { timestamp } from '../../system/clock.ts';
import { EXIT, refusal, toAgentctlError } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { listSome, oneLine, plural } from '../../system/text.ts';
import { describeRelease } from '../../tasks/release-hold.ts';
import { kindInfoOf } from '../../workers/kinds.ts';
import { BudgetReached } from '../runtime/budget.ts';
import { endTaskIfOpen } from '../runtime/cycles.ts';
import { detach } from '../runtime/detach.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { withLock } from '../runtime/lock.ts';
import { notifyProject, projectName } from '../runtime/notification.ts';
import { isQuestionForUser } from '../runtime/users-work.ts';
import { workerNamed } from '../runtime/workers.ts';
import { SUPERVISOR, WORKER_VARIABLE } from './contracts.ts';
import { recordDelivery } from './delivery.ts';
import { keptNotebookRoot, notebookRootOf } from './folders.ts';
import { backUpPages } from './good-copy.ts';
import { describeLimits } from './limits.ts';
import { runIterations } from './loop.ts';
import { prepareSession } from './prepare.ts';
import { type LongrunRecord, type LongrunStop, loadSession, saveSession, sessionPath } from './record.ts';
import { type LongrunReport, reportOf } from './report.ts';
import { describeChecks, describeRefusal, describeSpending, describeUnmerged } from './report-markdown.ts';
import { longrunCommand } from './root.ts';
import type { LongrunOptions } from './start-options.ts';
import { failure, limit, stoppedByUser } from './stops.ts';
import { type Supervisor, startSupervisor } from './supervisor.ts';
import { lockSupervisor } from './supervisor-control.ts';
import { leaveWorktree, unmergedWorkOf } from './worktree.ts';

/** Works on one objective until it is verifiably done, blocked or at a guard, and then says so. */
export function runLongrun(root: string, options: LongrunOptions, observer: FlowObserver = {}): Promise<LongrunReport> {
  return withSession(root, options, observer, async (session, config) => {
    if (session.stretch.ending !== null) return reportOf(session);

    session.stretch.pid = process.pid;
    saveSession(session);
    const supervisor = startSupervisor(session, config, observer);
    const stop = await runIterations(supervisor).catch((error) => stopFor(error, root));
    supervisor.end();
    return endSession(session, stop, supervisor);
  });
}

/** The session is prepared in this process, where the user can see a refusal. The background process goes on with it. */
export async function detachLongrun(root: string, options: LongrunOptions, observer: FlowObserver = {}) {
  const session = await withSession(root, options, observer, async (prepared) => prepared);
  if (session.stretch.ending !== null) return reportOf(session);

  const log = sessionPath(root, 'supervisor.log');
  return detach(['longrun', 'run', '--project', root], log, (pid) => loadSession(root)?.stretch.pid === pid);
}

async function withSession<Value>(
  root: string,
  options: LongrunOptions,
  observer: FlowObserver,
  work: (session: LongrunRecord, config: Config) => Promise<Value>,
): Promise<Value> {
  refuseIfWorker();
  refuseHomeInside(root);
  const { config, warnings } = loadProjectConfig(root);
  reportWarnings(observer, warnings);

  return withLock(lockSupervisor(root), async () => {
    const session = await prepareSession(root, options, config, observer);
    const { ending } = session.stretch;
    if (ending === null) reportSettings(session, config, observer);
    else observer.onMessage?.(`Nothing is run or checked: this long run ended at ${ending.at}.`);
    return work(session, config);
  });
}

function refuseIfWorker(): void {
  if (process.env[WORKER_VARIABLE] === '1') {
    throw refusal(
      'NESTED_SUPERVISOR',
      `${WORKER_VARIABLE} is set: this is a worker of a long run, and it may not start another supervisor.`,
      'Do one iteration, update .codex-longrun/, and end.',
    );
  }
  refuseIfNested('start a long run');
}

function reportSettings(session: LongrunRecord, config: Config, { onMessage }: FlowObserver): void {
  const { objective, crew, checks, checkSource, stretch } = session;
  const commands = checks.map(({ command }) => `\`${oneLine(command, 80)}\``);
  onMessage?.(`Objective: ${oneLine(objective)}`);
  onMessage?.(`Worker: ${crew.worker}${crew.reviewer === null ? '' : `, reviewed by ${crew.reviewer}`}`);
  onMessage?.(`Checks: ${checks.length === 0 ? 'none' : `${listSome(commands)} (from ${checkSource})`}`);
  const { cost } = kindInfoOf(workerNamed(config, crew.worker)).reports;
  const caveat = cost === 'never' ? ` (${crew.worker} reports no cost)` : '';
  if (session.worktree) onMessage?.('It works in a worktree, with its notebook. To go there: agentctl path longrun');
  onMessage?.(`Guards: ${describeLimits(stretch.guards)}${caveat}`);
}

function stopFor(cause: unknown, root: string): LongrunStop {
  const { code, message, hint, exitCode } = toAgentctlError(cause);
  if (cause instanceof BudgetReached) return limit(code, message, root);

  const outcome = isQuestionForUser(cause) ? 'blocked' : 'failed';
  if (code !== 'FLOW_INTERRUPTED') return { ...failure(code, `${message} ${hint}`, root), outcome, exitCode };

  const left = `Interrupted. A live iteration goes on to its end, unless you run: ${longrunCommand('stop --now', root)}`;
  return { ...stoppedByUser(left, root), code, exitCode: EXIT.stillRunning };
}

const HEADLINES: Record<LongrunStop['outcome'], string> = {
  done: 'Done',
  blocked: 'Blocked',
  limit: 'Stopped at a limit',
  stopped: 'Stopped',
  failed: 'Failed',
};

/** Notifies, and only then records the ending: a kill in between repeats a notification rather than losing one. */
async function endSession(
  session: LongrunRecord,
  stop: LongrunStop,
  { config, observer }: Supervisor,
): Promise<LongrunReport> {
  const { root, task, iterations } = session;
  const status = stop.outcome === 'done' || stop.outcome === 'blocked' ? stop.outcome : 'stopped';
  const title = `${HEADLINES[stop.outcome]}: ${projectName(root)}`;
  const report = reportOf(session);
  const message = messageFor({ ...report, unmerged: stop.outcome === 'done' ? null : unmergedWorkOf(session) }, stop);

  const notification = await notifyProject(undefined, { status, title, message }, { workspace: root, config });
  const ending = { ...stop, at: timestamp(), notification };
  const ended = { ...session, stretch: { ...session.stretch, ending } };
  const isOrderly = stop.outcome !== 'failed' && stop.code !== 'FLOW_INTERRUPTED';

  try {
    const [note, runId] = [describeRelease(report.release), iterations.at(-1)?.runId ?? null];
    if (stop.outcome === 'done') endTaskIfOpen(task, { kind: 'accepted', by: SUPERVISOR, note, runId });
    const leavesWorktree = stop.outcome === 'done' && session.worktree;
    if (leavesWorktree) reportWarnings(observer, await leaveWorktree(session));
    // Ctrl-C records no ending, so that the next command goes on as it does after a kill.
    if (stop.code !== 'FLOW_INTERRUPTED') saveSession(ended);
    if (leavesWorktree) removeTree(keptNotebookRoot(session));

    // A live run may be moving the notebook into its worktree.
    if (!(session.worktree && report.liveRun)) recordDelivery(notebookRootOf(ended), notification, ending.at);
    if (isOrderly) backUpPages(ended);
  } catch (error) {
    // The fault that ended the run, such as a full disk, is the one to report.
    if (isOrderly) throw error;
  }
  return reportOf(ended);
}

function messageFor(report: LongrunReport, { outcome, message, next }: LongrunStop): string {
  const { project, objective, iterations, changedFiles, worktree, notes } = report;
  const isDone = outcome === 'done';
  const facts = [
    `Project: ${project}`,
    ...(worktree === null || isDone ? [] : [`Worktree: ${worktree}`]),
    `Objective: ${oneLine(objective, 300)}`,
    `Checks: ${describeChecks(report)}`,
    ...(report.proofSummary === null ? [] : [`Proof: ${oneLine(report.proofSummary, 500)}`]),
    ...describeRefusal(report),
    `Work: ${plural(iterations, 'iteration')}, ${plural(changedFiles.length, 'file')} changed, ${describeSpending(report)}`,
    ...(report.runWarnings.length > 0 ? [`Warnings: ${report.runWarnings.length}, in the report`] : []),
    `Report: \`${longrunCommand('report', project)}\``,
    `Notes: ${isDone ? notebookPath(project) : notes}`,
    ...describeUnmerged(report),
    ...(next === null ? [] : [`Next: \`${next}\``]),
  ];
  return `${oneLine(message, 2000)}\n\n${facts.map((fact) => `- ${fact}`).join('\n')}`;
}
