import { loadHistory } from '../attempts/history.ts';
import type { TaskHistory } from '../attempts/task-state.ts';
import type { EarlierWork } from '../job/job.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { earlierWorkOf, positionAfter, ruleContextOf } from '../runs/earlier-work.ts';
import { findRun, requireWorkspace } from '../runs/find.ts';
import { runWithTheWork } from '../runs/run-of-task.ts';
import { assertEnded } from '../runs/sealed.ts';
import { localRedactor } from '../runs/secrets.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { escapePatch } from '../snapshot/patch-text.ts';
import { type Change, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { retakeSnapshot, takeSnapshot } from '../snapshot/take.ts';
import { usageError } from '../system/errors.ts';
import { isFolder } from '../system/paths.ts';
import { shownDiff, taskChanges } from '../verdict/changes.ts';
import type { RuleContext } from '../verdict/path-rules.ts';
import { stillOpen } from '../verdict/violations.ts';

/** A task's work at one moment. */
export interface TaskWork extends RuleContext {
  snapshot: Snapshot;
  /** Its whole diff, from its first snapshot. */
  changes: Change[];
  violations: EarlierWork['violations'];
  /** Those of the changed files that hold the user's own edits. */
  usersFiles: string[];
}

/** The task's work as the workspace holds it now, judged by the contract and configuration of one of its runs. */
export async function currentWork(run: RunRecord, history: TaskHistory): Promise<TaskWork> {
  const plan = loadPlan(run.id);
  const earlierWork = earlierWorkOf(history, run.workspace);
  // The task's next run makes a worktree that is gone again.
  if (plan.origin !== undefined && !isFolder(run.workspace)) {
    requireWorkspace({ ...run, workspace: plan.origin.workspace });
    const last = findSnapshot(earlierWork.lastSeen?.snapshot ?? '');
    return workIn(last ?? (await takeSnapshot(plan.origin.workspace, plan.config.ignore)), run, earlierWork);
  }

  requireWorkspace(run);
  return workIn(await snapshotNow(run), run, earlierWork);
}

/** A new snapshot of a run's workspace, by the ignore rules of its last one if there is one. */
function snapshotNow(run: RunRecord): Promise<Snapshot> {
  const last = lastSnapshotOf(run);
  return last === undefined ? takeSnapshot(run.workspace, loadPlan(run.id).config.ignore) : retakeSnapshot(last);
}

/** The task's work as a run left it. Undefined if the run took no snapshot, or `gc` has freed it. */
export function workLeftBy(run: RunRecord, history: TaskHistory): TaskWork | undefined {
  const snapshot = lastSnapshotOf(run);
  return snapshot && workIn(snapshot, run, earlierWorkOf(history, run.workspace, positionAfter(run.sequence)));
}

export function lastSnapshotOf(run: RunRecord): Snapshot | undefined {
  const { last } = observationsOf(run.id).snapshots;
  return last === undefined ? undefined : findSnapshot(last);
}

/** The work's diff for a reader or a prompt: bounded, without secrets, and with hidden characters as escapes. */
export async function diffOf(work: TaskWork, limit: number): Promise<string> {
  return escapePatch(redact(await shownDiff(work.changes, work.snapshot, work, limit), work), limit);
}

export function redact(text: string, { plan, snapshot }: TaskWork): string {
  return localRedactor(plan, snapshot.files.keys().filter(isEnvFile)).text(text);
}

function workIn(snapshot: Snapshot, run: RunRecord, earlierWork: EarlierWork): TaskWork {
  const context = ruleContextOf(loadPlan(run.id));
  const changes = taskChanges(earlierWork, [], snapshot, context);
  const violations = stillOpen(earlierWork.violations, snapshot);
  return { ...context, snapshot, changes, violations, usersFiles: earlierWork.usersFiles };
}

/** A task's whole diff as one of its runs left it, for reading: binary content and secrets are left out. */
export async function readTaskDiff(name: string, limit: number) {
  const run = await findRun(name, runWithTheWork);
  const work = requireWorkLeftBy(run);
  return { runId: run.id, modifiedFiles: pathsOf(work.changes), patch: await diffOf(work, limit) };
}

export function requireWorkLeftBy(run: RunRecord): TaskWork {
  assertEnded(run);
  const work = workLeftBy(run, loadHistory(run.taskRef));
  if (work !== undefined) return work;

  const hint = 'Name another run of the task.';
  throw usageError('SNAPSHOT_MISSING', `Run ${run.id} took no snapshot, or \`agentctl gc\` has freed it.`, hint);
}
