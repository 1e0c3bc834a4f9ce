import { loadHistory } from '../attempts/history.ts';
import { isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { getRun, isLive, liveRuns, type RunRecord } from '../ledger/runs.ts';
import { type AwaitOptions, waitForEnd } from '../runs/await.ts';
import { ruleContextOf } from '../runs/earlier-work.ts';
import { readSealedResult } from '../runs/sealed.ts';
import { changesSinceRun } from '../runs/staleness.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { AgentctlError, EXIT, refusal } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';
import { listSome, printable } from '../system/text.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { summarizeFailure } from './follow-up.ts';
import { recheck } from './recheck.ts';

export interface AcceptWaitOptions extends AwaitOptions {
  onMessage?(message: string): void;
  /** Waits for other tasks' workers, which may take hours, instead of refusing. */
  joinsQueue?: boolean;
}

/**
 * Any file can affect a run's checks, so they are run again if anything watched has changed since. Throws
 * unless they pass. If files change under them too, they get one more run and no third, since a file may be written
 * all the time.
 */
export async function checkAgainIfChanged(run: RunRecord, waiting: AcceptWaitOptions): Promise<void> {
  if (!isWorkspaceRun(run) || run.checkCount === 0) return;

  const hasVerdict = ({ deliverable, errorCode }: RunRecord) => deliverable || errorCode === 'CHECK_FAILED';
  const again = checksBeforeAccepting(run, loadHistory(run.taskRef)).filter((one) => one.workspace === run.workspace);
  const last = again.findLast(hasVerdict) ?? run;
  const changes = await changesSinceRun(last);
  let checked = changes?.files.length === 0 ? last : await checkAgain(run, last, changes?.files ?? [], waiting);
  assertPassed(checked, run);

  const changedMeanwhile = changedDuringChecks(checked, run);
  if (changedMeanwhile.length === 0) return;

  checked = await checkAgain(run, checked, changedMeanwhile, waiting);
  assertPassed(checked, run);
  const changedAgain = changedDuringChecks(checked, run);
  if (changedAgain.length === 0) return;

  throw refusal(
    'WORKSPACE_CHANGED',
    `Files changed again while the checks ran, as run ${checked.id} (${listSome(changedAgain)}), so their pass may not hold.`,
    `Stop what writes them, and repeat the command. If the checks themselves do, accept the run that this makes: agentctl recheck ${run.id}`,
  );
}

/** The files that changed while a recheck's checks ran, but for those that the checks of `run` changed as well. */
function changedDuringChecks(checked: RunRecord, run: RunRecord): string[] {
  const changedIn = ({ id }: RunRecord) => pathsOf(observationsOf(id).checkChanges);
  const usual = new Set(changedIn(run));
  const { isAgentctlFile } = pathRules(ruleContextOf(loadPlan(checked.id)), []);
  return changedIn(checked).filter((file) => !usual.has(file) && !isAgentctlFile(file));
}

async function checkAgain(run: RunRecord, last: RunRecord, changedFiles: string[], waiting: AcceptWaitOptions) {
  if (!waiting.joinsQueue) refuseToQueueBehindWorker(run);
  const files = listSome(changedFiles);
  waiting.onMessage?.(`The workspace has changed since run ${last.id} (${files}). Running its checks again.`);

  const { contract, flow } = loadPlan(run.id);
  const { runId } = await recheck(run.id, {
    grown: flow === null ? undefined : { checks: contract.checks, flow },
    beforeAccepting: { runId: run.id, changedFiles },
  });
  return waitUntilEnded(getRun(runId), run, waiting);
}

/** Waits for the checks that an interrupted `accept` has left running, or that another one has started. */
export async function waitForChecksUnderWay(run: RunRecord, waiting: AcceptWaitOptions): Promise<void> {
  for (const live of checksBeforeAccepting(run, loadHistory(run.taskRef)).filter(isLive))
    await waitUntilEnded(live, run, waiting);
}

/** The rechecks that were made in order to accept this run, oldest first. */
export function checksBeforeAccepting(run: RunRecord, { runs }: TaskHistory): RunRecord[] {
  return runs.filter(
    (other) => other.purpose === 'recheck' && loadPlan(other.id).recheck?.beforeAccepting?.runId === run.id,
  );
}

/** The files whose change made `accept` start this recheck. */
export const filesThatCaused = ({ id }: RunRecord) => loadPlan(id).recheck?.beforeAccepting?.changedFiles ?? [];

function refuseToQueueBehindWorker(run: RunRecord): void {
  const { tree } = loadPlan(run.id);
  const working = liveRuns().find((other) => other.purpose !== 'recheck' && isWithin(tree, other.workspace));
  if (working === undefined) return;

  throw refusal(
    'TASK_BUSY',
    `The workspace has changed since run ${run.id}, and its checks cannot run again while run ${working.id} works there.`,
    `Wait for that, and repeat the command: agentctl await ${working.id}`,
  );
}

export async function waitUntilEnded(
  checking: RunRecord,
  run: RunRecord,
  waiting: AcceptWaitOptions,
): Promise<RunRecord> {
  const ended = await waitForEnd(checking, { waitSeconds: Number.POSITIVE_INFINITY, ...waiting });
  if (!isLive(ended)) return ended;

  const message = `The checks are still running, as run ${ended.id}. Nothing has been accepted.`;
  const hint = `To go on waiting for them: agentctl accept ${run.id}`;
  throw new AgentctlError(EXIT.stillRunning, 'RUN_NOT_FINISHED', message, hint);
}

function assertPassed(checked: RunRecord, run: RunRecord): void {
  if (checked.deliverable) return;

  const result = readSealedResult(checked);
  throw new AgentctlError(
    result.status === 'ERROR' ? EXIT.machine : EXIT.decision,
    result.workerError?.code ?? 'NOT_DELIVERABLE',
    `The workspace has changed since run ${run.id} (${listSome(filesThatCaused(checked))}), so its checks were run again, ` +
      `as run ${checked.id}. They did not pass.\n${printable(summarizeFailure(result))}`,
    `Mend the cause and repeat the command. If it lies outside the watched files: agentctl recheck ${run.id}`,
  );
}
