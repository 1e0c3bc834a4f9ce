import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../../config/config.ts';
import type { Check } from '../../../contract/contract.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { findRunById, type RunRecord } from '../../../ledger/runs.ts';
import { loadPlan, observationsOf } from '../../../runs/stored-run.ts';
import { findSnapshot } from '../../../snapshot/manifests.ts';
import { changesSinceCommit } from '../../../snapshot/since-commit.ts';
import { keyOfCheck, sandboxOfPlan } from '../contracts.ts';
import { rootedChecks } from '../rooted.ts';
import type { StageWork } from '../stage-work.ts';
import { batchRunsOf } from './batch-worktree.ts';

/*
 * When a check need not run again on the same files. A result from a task's worktree serves only that task's merge, which
 * would run in the same folder. The landing takes results only from a new worktree, where no worker has left anything.
 */

/** Checks also depend on what cannot be seen, such as a database or the date. */
const LONGEST_REUSED_MS = 60 * 60 * 1000;

/** Whether the task's own checks have passed in its worktree, on just the files of this commit. */
export async function hasPassedInWorktree(job: StageWork, head: string): Promise<boolean> {
  const { task, progress } = job;
  const run = findRunById(progress.checkedBy ?? '');
  if (run === undefined || progress.checked[0] !== head || run.workspace !== job.worktree) return false;
  if (!isReusable(run, job.config) || !hasChecks(run, rootedChecks(task))) return false;
  if (job.runsSince(run.sequence, 'validation', 'setup').length > 0) return false;

  // The files as the checks found them.
  const { snapshots, checkChanges } = observationsOf(run.id);
  const snapshot = snapshots.after === undefined ? undefined : findSnapshot(snapshots.after);
  return (
    snapshot !== undefined &&
    hasSandboxOfPlan(run, task) &&
    checkChanges.length === 0 &&
    (await changesSinceCommit(snapshot, head)).length === 0
  );
}

/** Whether one of these tasks' batches has passed just these checks on this commit. */
export function hasPassedInBatch(merged: PlanTask[], commit: string, checks: Check[], config: Config): boolean {
  return merged.some((task) =>
    batchRunsOf(task).some(
      (run) => isReusable(run, config) && isRunOf(run, commit, checks) && hasSandboxOfPlan(run, task),
    ),
  );
}

export function isRunOf(run: RunRecord, commit: string, checks: Check[]): boolean {
  return observationsOf(run.id).baseline.head === commit && hasChecks(run, checks);
}

/** In any order, and apart from the setup. */
function hasChecks({ id }: RunRecord, checks: Check[]): boolean {
  const { contract, flow } = loadPlan(id);
  const keysOf = (some: Check[]) => new Set(some.map(keyOfCheck));
  return isDeepStrictEqual(keysOf(contract.checks.slice(flow?.setup?.length)), keysOf(checks));
}

function hasSandboxOfPlan({ id }: RunRecord, { planId }: PlanTask): boolean {
  return isDeepStrictEqual(loadPlan(id).contract.sandbox, sandboxOfPlan(planId));
}

/**
 * A `once` check is promised a run in each merge and landing, and a held-out folder can be edited. A known failure is
 * excused only against certain old code.
 */
function isReusable({ id, deliverable, finishedAt }: RunRecord, config: Config): boolean {
  if (!deliverable || Date.now() - Date.parse(finishedAt ?? '') >= LONGEST_REUSED_MS) return false;

  const plan = loadPlan(id);
  const surroundings = ({ pipeline, sandbox, checkTimeoutSeconds }: Config) =>
    JSON.stringify([pipeline.copy, pipeline.setup, sandbox, checkTimeoutSeconds]);
  return (
    surroundings(plan.config) === surroundings(config) &&
    plan.contract.checks.every(({ once, holdout }) => !once && holdout === undefined) &&
    observationsOf(id).checks.every(({ exitCode }) => exitCode === 0)
  );
}
