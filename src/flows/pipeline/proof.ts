import type { Config } from '../../config/config.ts';
import type { Check, ProofKeys } from '../../contract/contract.ts';
import type { Result } from '../../evidence/result.ts';
import { holdsOf } from '../../evidence/status.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';
import { findRunById } from '../../ledger/runs.ts';
import { provedResultOf } from '../../runs/proof-under-review.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { unique } from '../../system/collections.ts';
import type { Warning } from '../../system/errors.ts';
import { changeOf } from './commit.ts';
import { ownRuns, type RunSettings, type StageWork } from './stage-work.ts';
import { uncommittedIn } from './worktree/files.ts';

/* A task's change is judged against the plan's branch, whatever refreshes, people and hooks have done in its worktree. */

/** For a run that judges the task's change. Its first snapshot serves as the old code while that is the plan's branch. */
export async function proofSettingsOf(job: StageWork): Promise<RunSettings> {
  const { base, head } = await changeOf(job);
  // A run whose checks could not start has taken no such snapshot.
  const first = ownRuns(job.task).find(({ id }) => observationsOf(id).snapshots.before !== undefined);
  const beganAtBase =
    first === undefined
      ? head === base && (await uncommittedIn(job.task)).edits.length === 0
      : observationsOf(first.id).baseline.head === base && loadPlan(first.id).flow?.proofBase === undefined;
  return beganAtBase ? {} : { proofBase: base };
}

/** The run whose proof speaks for the task's checked commit. Undefined if the proof was off. */
export function provedRunOf({ progress }: PlanTask) {
  const run = findRunById(progress.checkedBy ?? '');
  const result = run && provedResultOf(run);
  return run && result && { run, result };
}

/** For a run that is made only for the proof, and so must not repeat a check that has side effects. */
export const withoutOnceChecks = (checks: Check[]): Check[] => checks.filter(({ once }) => !once);

export const knownFailuresOf = (tasks: PlanTask[]): string[] =>
  unique(tasks.flatMap(({ spec }) => spec.knownFailures ?? []));

/**
 * A tree that holds these tasks is judged by its checks alone, unless the old code is needed to tell which failures are
 * known. Each task's changes to tests have been judged already.
 */
export function combinedProof(
  tasks: PlanTask[],
  config: Config,
  oldCode: string,
): { keys: ProofKeys; settings: RunSettings } {
  const proving = tasks.filter(({ spec }) => spec.proof ?? config.proof);
  const knownFailures = knownFailuresOf(proving);
  if (proving.length === 0 || knownFailures.length + config.knownFailures.length === 0)
    return { keys: {}, settings: {} };
  return { keys: { proof: true, knownFailures, changesTests: ['**'] }, settings: { proofBase: oldCode } };
}

/** Holds do not stop a merge or a landing. But a held-out check that could not be judged must not pass in silence. */
export function heldOutWarnings(checks: Check[], result: Result): Warning[] {
  const hasHeldOut = checks.some(({ holdout }) => holdout !== undefined);
  return hasHeldOut ? holdsOf(result).filter(({ code }) => code === 'UNPROVED') : [];
}
