import { historyOf } from '../attempts/history.ts';
import { type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { isReadOnly } from '../contract/contract.ts';
import type { RunStatus } from '../evidence/status.ts';
import { checkFile, explainLineEndings } from '../evidence/verification.ts';
import { type Overrides, type RunPlan, usersWorkspace } from '../job/plan.ts';
import { getRun, isLive, type RunRecord } from '../ledger/runs.ts';
import { refusal, usageError, type Warning, warningsFrom } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { prepareHome, runPath } from '../system/home.ts';
import { lineEndingsNote } from '../system/line-endings.ts';
import { isFolder } from '../system/paths.ts';
import { whyWorkerCannotStart } from '../workers/installed.ts';
import { describeFailure } from '../workers/worker.ts';
import { recoverAbandonedRuns, recoverIfAbandoned } from './abandoned.ts';
import { admit, applyRules } from './admit.ts';
import { followMove } from './find.ts';
import { checkDiffBase, type FrozenRun, freezeRun } from './freeze.ts';
import { lockAsDispatcher, removeLocks } from './locks.ts';
import { refuseIfNested } from './nesting.ts';
import { refuseCorrectedConfig, refuseEditedContract } from './settings/refuse.ts';
import { startRunner } from './start-runner.ts';
import { loadPlan, savePlan, taskNameOf } from './stored-run.ts';
import { hasWorkInWorkspace } from './worktree/choose.ts';

export interface Dispatched {
  runId: string;
  status: RunStatus;
  attempt: number;
  /** Whether this is an earlier dispatch of the same contract, found again. */
  existing: boolean;
  warnings: Warning[];
}

/** Starts a contract and returns at once. The run outlives its caller. */
export async function dispatch(contractFile: string, overrides: Overrides = {}): Promise<Dispatched> {
  return dispatchFrozen(freezeRun(contractFile, overrides));
}

export async function dispatchFrozen({ plan: asked, contractBytes }: FrozenRun): Promise<Dispatched> {
  refuseIfNested('dispatch');
  await checkDiffBase(asked);
  prepareHome();
  await recoverAbandonedRuns();
  followMove(asked.contract.path);

  // Comparing the workspace takes too long for a transaction, so this is repeated if the task changes meanwhile.
  for (;;) {
    const history = historyOf(taskNameOf(asked));
    const earlier =
      asked.recheck === null ? history.runs.findLast((run) => run.dispatchId === asked.contract.dispatchId) : undefined;
    if (earlier !== undefined && (await isSameRun(earlier, asked, taskStatusOf(history).cycle)))
      return describe(earlier, true, ignoredOverrides(earlier, asked));

    const plan = applyRules(asked, history);
    if (plan.recheck === null) {
      refuseEditedContract(plan.contract);
      refuseCorrectedConfig(plan.workspace);
    }
    if (plan.takeover !== null && plan.recheck?.editedBy === undefined)
      await (await import('./check-lead-edits.ts')).checkLeadEdits(plan, history);

    const run = await admitAndStart({ plan, contractBytes }, history);
    if (run !== undefined) return describe(run, false, [...plan.warnings, ...absentWorker(plan)]);
  }
}

async function admitAndStart({ plan, contractBytes }: FrozenRun, history: TaskHistory): Promise<RunRecord | undefined> {
  const lock = lockAsDispatcher(plan.runId);
  let admitted: RunRecord | undefined;
  try {
    savePlan(plan, contractBytes);
    admitted = admit(plan, history);
    if (admitted !== undefined) await startRunner(plan.runId);
  } finally {
    lock.release();
    if (admitted === undefined) {
      removeTree(runPath(plan.runId));
      removeLocks(plan.runId);
    }
  }
  return admitted && recoverIfAbandoned(getRun(plan.runId));
}

function describe({ id, status, attempt }: RunRecord, existing: boolean, warnings: Warning[]): Dispatched {
  return { runId: id, status, attempt, existing, warnings };
}

function ignoredOverrides(earlier: RunRecord, { worker, overrides, sandbox }: RunPlan): Warning[] {
  const differs =
    earlier.worker !== worker.name ||
    (overrides.timeoutSeconds ?? earlier.timeoutSeconds) !== earlier.timeoutSeconds ||
    (overrides.model !== undefined && overrides.model !== loadPlan(earlier.id).worker.model);

  return warningsFrom({
    NOT_SANDBOXED:
      sandbox !== undefined &&
      loadPlan(earlier.id).sandbox === undefined &&
      `This contract was already dispatched, without the sandbox. For a new run: agentctl retry ${earlier.id}`,
    ALREADY_DISPATCHED:
      differs &&
      earlier.purpose !== 'recheck' &&
      `This contract was already dispatched with another worker, model or timeout. For a new run: agentctl retry ${earlier.id}`,
  });
}

/** The run's result will say the same, but a caller that does not wait for it should be told now. */
function absentWorker(plan: RunPlan): Warning[] {
  const failure = whyWorkerCannotStart(plan.worker, usersWorkspace(plan));
  return failure === null ? [] : [{ code: failure.code, message: describeFailure(failure) }];
}

/** For a dispatch id that has been seen before: true to hand out the earlier run, false to start afresh. Or it refuses. */
async function isSameRun(earlier: RunRecord, plan: RunPlan, cycle: number): Promise<boolean> {
  if (failedWithoutUsingAttempt(earlier)) return false;
  refuseOtherContent(earlier, plan);
  if (earlier.cycle < cycle) return false;

  const isSameWorkspace = earlier.workspace === plan.workspace;
  if (isSameWorkspace && isLive(earlier)) return true;
  if (isSameWorkspace && plan.origin !== undefined) {
    // Such a run read the user's workspace as it was then, and the next one gets a new copy.
    if (isReadOnly(earlier.taskType) && !hasWorkInWorkspace(plan)) return false;
    if (!isFolder(plan.workspace)) return true;
  }

  // Comparing the workspace is costly, so its code is loaded only here.
  const { changesSinceRun, hasWorkspaceChanged } = await import('./staleness.ts');
  if (isSameWorkspace && !(await hasWorkspaceChanged(earlier))) return true;
  if (isReadOnly(earlier.taskType)) return false;
  if (!isSameWorkspace) throw reused(earlier, `in ${earlier.workspace}`);

  const note = lineEndingsNote((await changesSinceRun(earlier))?.lineEndingsOnly ?? []);
  throw refusal(
    'STALE_RESULT',
    `${dispatchName(earlier)} already ran as ${earlier.id} (${earlier.status}), and the workspace has changed since.${note}`,
    `Read that result with \`agentctl await ${earlier.id}\`, judge the workspace as it is now with ` +
      `\`agentctl recheck ${earlier.id}\`, or write the next attempt with \`agentctl retry ${earlier.id}\`.`,
  );
}

export function refuseOtherContent(earlier: RunRecord | undefined, { contract }: RunPlan): void {
  if (earlier === undefined || failedWithoutUsingAttempt(earlier) || earlier.contractHash === contract.hash) return;

  const note = explainLineEndings([checkFile('contract', contract.path, earlier.contractHash)]);
  throw reused(earlier, 'with other content', note);
}

function failedWithoutUsingAttempt(run: RunRecord): boolean {
  return !isLive(run) && run.errorCode !== null && !run.attemptCounted && run.purpose !== 'recheck';
}

function reused(earlier: RunRecord, how: string, note = '') {
  const message = `${dispatchName(earlier)} was dispatched ${how}, as run ${earlier.id}.${note}`;
  const hint = `Give the new work a dispatch id of its own, or let agentctl write it: agentctl retry ${earlier.id}`;
  return usageError('DISPATCH_ID_REUSED', message, hint);
}

const dispatchName = ({ phaseId, taskId, dispatchId }: RunRecord) => `${phaseId}/${taskId}/${dispatchId}`;
