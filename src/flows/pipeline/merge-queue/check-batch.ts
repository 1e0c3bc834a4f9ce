import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { isLive } from '../../../ledger/runs.ts';
import { plural } from '../../../system/text.ts';
import { throwOutsideCause } from '../attempts.ts';
import { combinedChecks } from '../contracts.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import type { StageWork } from '../stage-work.ts';
import { checkNewWorktree } from '../worktree/check-new.ts';
import { provisionsOf } from '../worktree/provisions.ts';
import { batchRunsOf, batchRunTaskOf, batchWorktreeOf, removeBatchWorktree } from './batch-worktree.ts';
import { isRunOf } from './earlier-results.ts';

/** Whether a commit that adds these tasks to `tip` passes. Each commit gets a new worktree, so no check helps a later one. */
export async function checkBatch(job: StageWork, tasks: PlanTask[], commit: string, tip: string): Promise<boolean> {
  const { task: first, config } = job;
  const merged = mergedTasksOf(first);
  const checks = combinedChecks(merged, tasks, config);
  if (checks.length === 0) return true;
  job.saveProgress({ mergeChecks: checks.length });

  // What a killed scheduler had begun is not run again.
  for (const run of batchRunsOf(first).filter(isLive)) await job.driver.adopt(run);
  const earlier = batchRunsOf(first).findLast(
    (run) => run.sequence > job.progress.stageFrom && isRunOf(run, commit, checks),
  );
  if (earlier?.deliverable || earlier?.errorCode === 'CHECK_FAILED') return earlier.deliverable;

  const size = plural(tasks.length, 'task');
  job.observer.onMessage?.(`Checking a batch of ${size}.`);
  await removeBatchWorktree(first, config);
  const checkout = batchWorktreeOf(first);
  await checkout.createFromCommit(commit, job.projectGit, provisionsOf(config));

  const result = await checkNewWorktree(checkout, {
    name: batchRunTaskOf(first),
    titles: { setup: 'Set up the batch', checks: `Check a batch of ${size}` },
    planId: first.planId,
    tasks: [...merged, ...tasks],
    checks,
    oldCode: tip,
    config,
    driver: job.driver,
    runOptions: (settings) => job.runOptions(settings),
    warn: (warnings) => job.warn(...warnings),
  });
  throwOutsideCause(result);
  return result.deliverable;
}
