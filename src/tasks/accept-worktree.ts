import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import {
  counterOf,
  isCapReached,
  isWorkspaceRun,
  lastWork,
  type TaskHistory,
  taskStatusOf,
} from '../attempts/task-state.ts';
import { knownFailuresOf } from '../checks/known-failures.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { saveEdit, WorkerEdits } from '../config/worker-edits.ts';
import { isReadOnly } from '../contract/contract.ts';
import { isProofOn, type RunPlan, usersWorkspace, type WorktreePlan } from '../job/plan.ts';
import { type Lock, tryLock } from '../ledger/locks.ts';
import { getRun, isLive, liveRuns, type RunRecord } from '../ledger/runs.ts';
import { ruleContextOf, worktreeStartOf } from '../runs/earlier-work.ts';
import { withExclusiveTree } from '../runs/queue.ts';
import { readSealedResult } from '../runs/sealed.ts';
import { readSetting } from '../runs/settings/files.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { apply } from '../runs/worktree/apply.ts';
import { inWorktree } from '../runs/worktree/choose.ts';
import { discardWorktree } from '../runs/worktree/release.ts';
import { saveState } from '../runs/worktree/state.ts';
import { workInWorktree } from '../runs/worktree/work.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { mergeChanges, withMergeMarkers } from '../snapshot/merge.ts';
import { objectPath } from '../snapshot/objects.ts';
import { isRestorable } from '../snapshot/restore-files.ts';
import { type Change, GIT_HOOKS, isIgnored, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { takeSnapshot, takeTreeSnapshot } from '../snapshot/take.ts';
import { sleep } from '../system/clock.ts';
import { pick } from '../system/collections.ts';
import { AgentctlError, EXIT, machineError, refusal } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { listSome, printable, shellWord } from '../system/text.ts';
import { workChanges } from '../verdict/changes.ts';
import { summarizeFailure } from './follow-up.ts';
import { recheck } from './recheck.ts';
import {
  type AcceptWaitOptions,
  checkAgainIfChanged,
  checksBeforeAccepting,
  waitUntilEnded,
} from './recheck-before-accept.ts';

/* Brings the change of a task's worktree into the user's workspace, as uncommitted edits, and only as it was checked. */

/** The user may be typing all the time, so the combined tree is checked only this often. */
const MOST_COMBINED_CHECKS = 3;

interface ApplyOptions {
  isUnattended?: boolean | undefined;
  /** Throws unless the run can still be accepted. Waiting for other tasks and for checks can take long. */
  checkAcceptable(): Promise<unknown>;
}

/** Where a task's change is checked together with the user's workspace. */
export function combinedPlanOf(plan: WorktreePlan): RunPlan {
  return inWorktree(plan, `${plan.tree}-combined`, plan.origin);
}

/** Whether the run's change is in the workspace, and nothing has happened to the task since. It can no longer be refused. */
export function awaitsOnlyTheRecord(run: RunRecord, { runs, decisions }: TaskHistory): boolean {
  const isLaterWork = (other: RunRecord) =>
    isLive(other) || (other.sequence > run.sequence && !isReadOnly(other.taskType) && other.purpose !== 'recheck');
  const hasEnded = decisions.some(({ kind, afterSequence }) => kind !== 'reopened' && afterSequence >= run.sequence);
  return appliedChangeOf(run.id) !== undefined && !hasEnded && !runs.some(isLaterWork);
}

/** Does nothing if the run's change has been applied already. */
export async function applyToWorkspace(
  run: RunRecord,
  plan: WorktreePlan,
  { isUnattended = false, checkAcceptable }: ApplyOptions,
  waiting: AcceptWaitOptions,
): Promise<void> {
  const { origin } = plan;

  // Two changes that have each been checked with the workspace have not been checked with each other.
  const lock = await lockWorkspace('accept', run, origin.tree, waiting);
  try {
    if (awaitsOnlyTheRecord(run, loadHistory(run.taskRef))) return;
    await checkAcceptable();
    await checkAgainIfChanged(run, waiting);

    const history = loadHistory(run.taskRef);
    const work = await workInWorktree(plan, history);
    const unresolved = withMergeMarkers(work);
    // Checks need not notice a conflict marker, as in a document.
    if (unresolved.length > 0)
      throw refusalForWorker('APPLY_CONFLICT', `Conflict markers are left in ${listSome(unresolved)}.`, run, history);

    for (let checks = 0; ; checks++) {
      if (!waiting.joinsQueue) refuseWhileWorkerIsThere(origin.tree);
      if (checks > 0) await checkAcceptable();
      const moved = await withExclusiveTree(origin.tree, () => applyIfChecked(run, plan, work, isUnattended));
      if (moved === null) return;
      if (checks === MOST_COMBINED_CHECKS) {
        const message = `Files keep changing while the combined tree is checked (${listSome(moved)}). Nothing was changed.`;
        throw refusal('WORKSPACE_CHANGED', message, 'Stop what writes them, and repeat the command.');
      }
      await checkCombined(run, plan, { work, moved }, waiting);
    }
  } finally {
    lock.release();
  }
}

/** Null once the work is applied. Otherwise, the files in which the workspace differs from the one that it was checked with. */
async function applyIfChecked(run: RunRecord, plan: WorktreePlan, work: Change[], isUnattended: boolean) {
  const { origin, config } = plan;
  const history = loadHistory(run.taskRef);
  const tree = await takeTreeSnapshot(origin.tree, relativePath(origin.tree, origin.workspace), config.ignore);
  const now = origin.workspace === origin.tree ? tree : await takeSnapshot(origin.workspace, config.ignore);

  const { changes, conflicts } = await mergeChanges(work, now);
  if (conflicts.length > 0) {
    const cause = `The task's change conflicts with the workspace in ${listSome(conflicts)}.`;
    throw refusalForWorker('APPLY_CONFLICT', cause, run, history);
  }

  const hasChecks = isWorkspaceRun(run) && run.checkCount > 0 && (changes.length > 0 || isReadOnly(run.taskType));
  const moved = hasChecks ? movedSinceChecked(run, plan, history, tree) : null;
  if (moved !== null) return moved;

  const lost = pathsOf(changes.filter((change) => !isRestorable(change)));
  if (lost.length > 0) {
    const hint = `Copy them by hand from ${plan.workspace}, and repeat the command.`;
    throw machineError('APPLY_FAILED', `agentctl has no copy of ${listSome(lost)}. Nothing was changed.`, hint);
  }
  if (isUnattended) await distrustSettings(run, now, changes);
  const isApplied = await apply(run.id, { workspace: now.workspace, hooksFolder: now.hooksFolder, files: changes });
  return isApplied ? null : pathsOf(changes);
}

/** Null if the checks have passed on just this work in just this tree. */
function movedSinceChecked(run: RunRecord, plan: WorktreePlan, history: TaskHistory, now: Snapshot) {
  const changedSince = (runId: string | undefined) => {
    const source = runId === undefined ? undefined : findSnapshot(observationsOf(runId).snapshots.source ?? '');
    if (source === undefined) return ['all of them, for its snapshot is gone'];
    const changes = workChanges(source, now, ruleContextOf(plan));
    return pathsOf(changes.filter((change) => !isIgnored(change) && !change.path.startsWith(`${GIT_HOOKS}/`)));
  };

  // The work cannot have changed since a combined check without another run in its own worktree.
  const last = checksBeforeAccepting(run, history).at(-1);
  const isCombined = last?.deliverable && last.workspace !== run.workspace && history.runs.at(-1)?.id === last.id;
  const moved = changedSince(isCombined ? last.id : worktreeStartOf(history, run.workspace)?.run.id);
  // Beyond a workspace that is only a folder of the tree, the worker may have changed files that are not applied.
  return moved.length > 0 || (!isCombined && plan.origin.workspace !== plan.origin.tree) ? moved : null;
}

async function checkCombined(
  run: RunRecord,
  plan: WorktreePlan,
  { work, moved }: { work: Change[]; moved: string[] },
  waiting: AcceptWaitOptions,
) {
  const why = moved.length > 0 ? `The workspace has changed since the task began (${listSome(moved)}). ` : '';
  waiting.onMessage?.(`${why}Checking the task's change together with the workspace.`);

  const combined = combinedPlanOf(plan);
  discardWorktree(combined);
  saveState(combined.tree, { work });
  // The change has been proved. The old code is needed again only to tell which failures are known.
  const proof = isProofOn(plan) && knownFailuresOf(plan).length > 0;
  const { runId } = await recheck(run.id, {
    beforeAccepting: { runId: run.id, changedFiles: moved, isCombined: true },
    elsewhere: { ...pick(combined, 'workspace', 'tree'), contract: { ...plan.contract, proof, expectRed: false } },
  });
  const checked = await waitUntilEnded(getRun(runId), run, waiting);
  discardWorktree(combined);
  if (checked.deliverable) return;

  const result = readSealedResult(checked);
  const cause = `${why}With the task's change, it does not pass the checks (run ${runId}).\n${printable(summarizeFailure({ ...result, discrepancies: [] }))}\n`;
  if (result.status !== 'ERROR') throw refusalForWorker('COMBINED_CHECK_FAILED', cause, run, loadHistory(run.taskRef));
  throw machineError(
    result.workerError?.code ?? 'INTERNAL',
    `${cause}Nothing was changed.`,
    'Mend that, and repeat the command.',
  );
}

/** Marks the worktree as out of date, and names the command that has the worker deal with that. */
function refusalForWorker(code: string, cause: string, run: RunRecord, history: TaskHistory): AgentctlError {
  const plan = loadPlan(run.id);
  saveState(plan.tree, { outdated: `${code}: ${cause}` });
  const status = taskStatusOf(history);
  const attempts = status.runs.filter(({ purpose }) => purpose === 'work');
  const work = attempts.findLast(({ taskType }) => taskType === 'implementation') ?? lastWork(attempts) ?? run;

  const isSpent = status.state !== 'open' || isCapReached(status, counterOf(work));
  const reopen = isSpent
    ? `agentctl task reopen ${shellWord(history.name)} --reason "The workspace has changed" && `
    : '';
  const isLongrun = plan.flow?.stateFiles !== undefined && 'notebook' in plan.flow.stateFiles;
  const command = isLongrun
    ? `agentctl longrun run --project ${shellWord(usersWorkspace(plan))} --note "The workspace has changed."`
    : `${reopen}agentctl retry ${work.id} --dispatch`;
  const hint = `To have the worker deal with it: ${command}`;
  return refusal(code, `${cause.replace(/\.$/, '. ')}Nothing was changed.`, hint);
}

export function refuseWhileWorkerIsThere(tree: string): void {
  const working = liveRuns().find((other) => other.purpose !== 'recheck' && isWithin(tree, other.workspace));
  if (working === undefined) return;

  const hint = `Wait for that, and repeat the command: agentctl await ${working.id}`;
  throw refusal('TASK_BUSY', `The change cannot be applied while run ${working.id} works in the workspace.`, hint);
}

export async function lockWorkspace(
  purpose: 'accept' | 'commit',
  run: RunRecord,
  tree: string,
  { signal, onMessage }: AcceptWaitOptions,
): Promise<Lock> {
  for (let tries = 0; !signal?.aborted; tries++) {
    const lock = tryLock(`${purpose}-${sha256(tree).slice(0, 16)}`);
    if (lock !== undefined) return lock;
    if (tries === 0) onMessage?.('Waiting for another task to be accepted.');
    await sleep(100);
  }
  const hint = `To go on: agentctl accept ${run.id}`;
  throw new AgentctlError(EXIT.stillRunning, 'RUN_NOT_FINISHED', 'Nothing has been accepted.', hint);
}

/** No person has looked, so a configuration that the task changed does not count until one has. */
async function distrustSettings(run: RunRecord, { workspace }: Snapshot, changes: Change[]): Promise<void> {
  for (const change of changes.filter((one) => path.posix.basename(one.path) === CONFIG_FILE)) {
    const file = path.join(workspace, change.path);
    const before = WorkerEdits.load().acceptedContent(file, await readSetting(file));
    saveEdit({ file, runId: run.id, before, after: await readSetting(file, objectPath(change.after?.hash ?? 'none')) });
  }
}
