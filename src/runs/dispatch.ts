import { isMirrored } from '../contract/contract.ts';
import type { RunStatus } from '../evidence/status.ts';
import { transaction } from '../ledger/database.ts';
import { recordEvent } from '../ledger/events.ts';
import { getRun, insertRun, type RunRecord, runsOfTask } from '../ledger/runs.ts';
import { ensureTask, findTask } from '../ledger/tasks.ts';
import { joinQueue } from '../ledger/turns.ts';
import type { Notice } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { prepareHome } from '../system/home.ts';
import { attemptsUsed } from '../tasks/attempts.ts';
import { missingWorker } from '../workers/installed.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { type Frozen, freeze } from './freeze.ts';
import { forgetLocks, standIn } from './liveness.ts';
import { type Overrides, type RunPlan, runPath, savePlan } from './plan.ts';
import { decideRepeat } from './repeat.ts';
import { settle, settleAll } from './settle.ts';
import { startRunner } from './start-runner.ts';

export interface Dispatched {
  runId: string;
  status: RunStatus;
  attempt: number;
  /** Whether this is an earlier dispatch of the same contract, found again. */
  existing: boolean;
  warnings: Notice[];
}

/** Starts a contract and returns at once. The run outlives its caller. */
export async function dispatch(contractFile: string, overrides: Overrides = {}): Promise<Dispatched> {
  return dispatchFrozen(freeze(contractFile, overrides));
}

export async function dispatchFrozen(frozen: Frozen): Promise<Dispatched> {
  const { plan } = frozen;
  if (plan.contract.diffBase !== null) {
    const { resolveDiffBase } = await import('./execution/review-diff.ts');
    await resolveDiffBase(plan.workspace, plan.contract.diffBase);
  }
  prepareHome();
  await settleAll();

  // Looking at the workspace takes too long for a transaction. If a rival dispatch gets in meanwhile, look again.
  for (;;) {
    const earlier = earlierDispatch(plan);
    if (
      earlier !== undefined &&
      (await decideRepeat(earlier, plan, () => hasWorkspaceChanged(earlier))) === 'same-run'
    ) {
      return describe(earlier, true, ignoredOverrides(earlier, plan));
    }

    const run = await admitAndStart(frozen, earlier);
    if (run !== undefined) return describe(run, false, [...plan.warnings, ...absentWorker(plan)]);
  }
}

async function admitAndStart(
  { plan, contractBytes }: Frozen,
  earlier: RunRecord | undefined,
): Promise<RunRecord | undefined> {
  const lock = standIn(plan.runId);
  let admitted: RunRecord | undefined;
  try {
    savePlan(plan, contractBytes);
    admitted = transaction(() => (earlierDispatch(plan)?.id === earlier?.id ? admit(plan) : undefined));
    if (admitted !== undefined) await startRunner(plan.runId);
  } finally {
    lock.release();
    if (admitted === undefined) discard(plan);
  }
  return admitted && settle(getRun(plan.runId));
}

/** Step 2. */
function admit(plan: RunPlan): RunRecord {
  const { contract, project } = plan;
  const task = ensureTask(taskNameOf(plan), contract.title, project.root);

  const run = insertRun({
    id: plan.runId,
    taskRef: task.ref,
    dispatchId: contract.dispatchId,
    title: contract.title,
    taskType: contract.taskType,
    worker: plan.worker.name,
    contractPath: contract.path,
    contractHash: contract.hash,
    workspace: plan.workspace,
    timeoutSeconds: plan.timeoutSeconds,
    cycle: 1,
    attempt: attemptsUsed(runsOfTask(task.ref), contract.taskType) + 1,
    attemptCounted: plan.worker.kind !== NO_WORKER,
  });
  joinQueue({ holder: run.id, tree: plan.tree, shared: isMirrored(contract.taskType) });
  recordEvent('run:admitted', run, { runId: run.id });
  return run;
}

function discard({ runId }: RunPlan): void {
  removeTree(runPath(runId));
  forgetLocks(runId);
}

function earlierDispatch(plan: RunPlan): RunRecord | undefined {
  const task = findTask(taskNameOf(plan));
  return task && runsOfTask(task.ref).findLast((run) => run.dispatchId === plan.contract.dispatchId);
}

function taskNameOf({ project, contract }: RunPlan) {
  return { projectKey: project.key, phaseId: contract.phaseId, taskId: contract.taskId };
}

async function hasWorkspaceChanged(run: RunRecord): Promise<boolean> {
  return (await import('./staleness.ts')).hasWorkspaceChanged(run);
}

function describe({ id, status, attempt }: RunRecord, existing: boolean, warnings: Notice[]): Dispatched {
  return { runId: id, status, attempt, existing, warnings };
}

function ignoredOverrides(earlier: RunRecord, { worker }: RunPlan): Notice[] {
  if (earlier.worker === worker.name) return [];

  const message = `This contract already went to ${earlier.worker}. To hand it to ${worker.name}, give it a new dispatch id.`;
  return [{ code: 'ALREADY_DISPATCHED', message }];
}

/** The run will say the same, but someone who does not wait for it should hear now. */
function absentWorker({ worker, workspace }: RunPlan): Notice[] {
  const failure = missingWorker(worker, workspace);
  return failure === null ? [] : [{ code: failure.code, message: `${failure.message} ${failure.hint ?? ''}`.trim() }];
}
