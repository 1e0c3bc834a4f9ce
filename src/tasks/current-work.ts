import type { Background } from '../execution/job.ts';
import { readObservations } from '../execution/observations.ts';
import { redactorFor } from '../execution/redactor.ts';
import { shownDiff } from '../execution/review-diff.ts';
import { type Context, isEnvFile } from '../execution/sort-changes.ts';
import { taskChanges } from '../execution/task-changes.ts';
import { stillStanding } from '../execution/violations.ts';
import { hashesSealedAt } from '../ledger/artifacts.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { backgroundOf, justAfter } from '../runs/background.ts';
import { loadPlan, runPath } from '../runs/plan.ts';
import { requireWorkspace } from '../runs/workspace-check.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { escapePatch } from '../snapshot/patch-escapes.ts';
import type { Change, Snapshot } from '../snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../snapshot/take.ts';
import type { TaskHistory } from './rules/standing.ts';

/** A task's work at one moment. */
export interface Work extends Context {
  snapshot: Snapshot;
  /** Its whole diff, from its first snapshot. */
  changes: Change[];
  violations: Background['violations'];
  /** Those of the changed files that hold the user's own edits. */
  usersFiles: string[];
}

/** The task's work as the workspace holds it now, seen by the rules of one of its runs. */
export async function currentWork(run: RunRecord, history: TaskHistory): Promise<Work> {
  requireWorkspace(run);

  const last = lastSnapshotOf(run);
  const snapshot = await (last === undefined
    ? takeSnapshot(run.workspace, loadPlan(run.id).config.ignore)
    : retakeSnapshot(last));
  return workIn(snapshot, run, backgroundOf(history, run.workspace));
}

/** The task's work as a run left it. Undefined if the run took no snapshot, or `gc` has freed it. */
export function workLeftBy(run: RunRecord, history: TaskHistory): Work | undefined {
  const snapshot = lastSnapshotOf(run);
  return snapshot && workIn(snapshot, run, backgroundOf(history, run.workspace, justAfter(run.sequence)));
}

export function lastSnapshotOf(run: RunRecord): Snapshot | undefined {
  const { last } = readObservations(runPath(run.id)).snapshots;
  return last === undefined ? undefined : findSnapshot(last);
}

/** The work's diff for a reader or a prompt: bounded, without secrets, and with hidden characters as escapes. */
export async function diffOf(work: Work, limit: number): Promise<string> {
  return escapePatch(redact(await shownDiff(work.changes, work.snapshot, work, limit), work), limit);
}

export function redact(text: string, { plan, snapshot }: Work): string {
  return redactorFor(plan, snapshot.files.keys().filter(isEnvFile)).text(text);
}

function workIn(snapshot: Snapshot, run: RunRecord, background: Background): Work {
  const context = { plan: loadPlan(run.id), hashesSealedAt };
  return {
    ...context,
    snapshot,
    changes: taskChanges(background, [], snapshot, context),
    violations: stillStanding(background.violations, snapshot),
    usersFiles: background.usersFiles,
  };
}
