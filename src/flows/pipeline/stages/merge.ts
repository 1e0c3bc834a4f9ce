import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../../contract/contract.ts';
import { isAncestor } from '../../../git/history.ts';
import { commitTree } from '../../../git/merge.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { readSealedResult } from '../../../runs/sealed.ts';
import { loadPlan } from '../../../runs/stored-run.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { runChecksAlone } from '../attempts.ts';
import { headOf } from '../commit.ts';
import { combinedChecks, keyOfCheck, writeCombinedCheck } from '../contracts.ts';
import { findPassingBatch } from '../merge-queue/batch.ts';
import { isQueued } from '../merge-queue/due.ts';
import { hasPassedInWorktree } from '../merge-queue/earlier-results.ts';
import { markBatchMerged, markMerged, mergedByBatch } from '../merge-queue/mark-merged.ts';
import { labelOf } from '../names.ts';
import { fastForwardBranch, mergedTasksOf, planTip } from '../plan-branch.ts';
import { combinedProof, heldOutWarnings } from '../proof.ts';
import { rootedChecks } from '../rooted.ts';
import type { StageWork } from '../stage-work.ts';
import { CHANGED_SINCE_REVIEW, MOST_REPEATED_REVIEWS } from '../states.ts';
import { isAsReviewed } from '../worktree/files.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';
import { mergePlanBranch } from './merge-plan-branch.ts';
import { resolveAndReview } from './resolve-conflict.ts';

/** A round is repeated when the plan's branch has moved. It takes somebody committing by hand to reach this limit. */
const MOST_ROUNDS = 10;

/**
 * Merges the task in a batch with the rest of the queue or, failing that, brings its branch up to date and checks the
 * combined tree there. Only then does the plan's branch move.
 */
export async function merge(job: StageWork): Promise<void> {
  const plan = getBranch(job.task);
  const { worktree } = job;
  // Each task that is cancelled during a batch takes one more round.
  const rounds = MOST_ROUNDS + tasksOfPlan(plan.planId).filter(isQueued).length;

  for (let round = 1; round <= rounds; round++) {
    if (job.progress.conflict !== null) await resolveAndReview(job, job.progress.conflict);
    if (job.task.status !== 'merging') return;

    const [head, tip] = [await headOf(job), await planTip(plan)];
    const others = await mergedByBatch(job, tip);
    if ((await isAncestor(worktree, head, tip)) && (await holdsReviewed(job, tip)))
      return markMerged(job, head, tip, others);
    markBatchMerged(others);
    // The conflict came in the refresh before a revision, which is still to be made and is not counted again.
    if (job.progress.feedback !== null) return job.move('ready');
    if (!(await isAsReviewed(job.task))) return reviewAgain(job);

    const batch = await findPassingBatch(job, tip);
    if (batch?.commit) await movePlanBranch(job, tip, batch.commit);
    if (batch !== undefined) continue;

    if (!(await isAncestor(worktree, tip, head))) {
      const found = await mergePlanBranch(job);
      if (found !== null)
        job.saveProgress({ conflict: { ...found, resume: null, resolution: null }, stageFrom: lastSequence() });
      continue;
    }

    const failure = await checkCombined(job, head, tip);
    if (failure !== null)
      return job.move('merge_incomplete', { reason: `The combined tree fails its checks. ${failure}` });
    if ((await headOf(job)) !== head || !(await isAsReviewed(job.task))) continue;

    await requireIdleTree(worktree);
    const commit = await commitTree(
      await job.worktreeGit(),
      `${head}^{tree}`,
      [tip, head],
      `Merge ${labelOf(job.task)}`,
    );
    await job.checkout.publishCommit(commit);
    job.saveProgress({ mergeCommit: commit });
    await movePlanBranch(job, tip, commit);
  }
  if (job.task.status === 'merging') job.move('merge_incomplete', { reason: `${plan.name} keeps moving.` });
}

/** If somebody else has moved it from `tip`, that is for the next round. */
async function movePlanBranch(job: StageWork, tip: string, commit: string): Promise<void> {
  const plan = getBranch(job.task);
  const obstacle = await fastForwardBranch(plan.name, commit, job.projectGit);
  if (obstacle !== null && (await planTip(plan)) === tip) job.move('merge_incomplete', { reason: obstacle });
}

/** That the plan's branch holds HEAD proves nothing by itself: it also holds a branch that has been reset. */
async function holdsReviewed({ worktree, progress }: StageWork, tip: string): Promise<boolean> {
  for (const commit of progress.reviewed) if (await isAncestor(worktree, commit, tip)) return true;
  return false;
}

/** Limits the reviews of a worktree that keeps changing. With automatic approval, they would otherwise never end. */
function reviewAgain(job: StageWork): void {
  const { voids } = job.progress;
  const reason = `${job.worktree} keeps changing after its review. Find the check, hook or program that writes there.`;

  if (voids < MOST_REPEATED_REVIEWS) job.move('pending_review', { reason: CHANGED_SINCE_REVIEW, voids: voids + 1 });
  else job.move('merge_incomplete', { reason });
}

/** Null when it passes. A check that a killed scheduler had begun on this commit is not run again. */
async function checkCombined(job: StageWork, head: string, tip: string): Promise<string | null> {
  const merged = mergedTasksOf(job.task);
  const all = combinedChecks(merged, [job.task], job.config);
  if (all.length === 0) return null;

  await runSetupIfNeeded(job);
  const checks = (await hasPassedInWorktree(job, head)) ? checksOfOthers(job, merged, all) : all;
  job.saveProgress({ mergeChecks: checks.length });
  if (checks.length === 0) return null;

  const last = job.runsSince(job.progress.stageFrom, 'validation', 'merge').at(-1);
  const earlier = last?.deliverable ? readSealedResult(last) : undefined;
  // A resolution may have been checked on this commit too, but with other commands.
  if (last && earlier?.baseline.head === head && isDeepStrictEqual(loadPlan(last.id).contract.checks, checks))
    return null;

  job.observer.onMessage?.('Checking the combined tree.');
  const { keys, settings } = combinedProof([...merged, job.task], job.config, tip);
  const write = () => writeCombinedCheck(job, checks, keys);
  const result = await runChecksAlone(job, write, 'merge', { ...settings, checksPassedWork: true });
  job.warn(...heldOutWarnings(checks, result));
  return result.deliverable ? null : summarizeFailure(result);
}

/** What is left once the task's own checks have passed. The others' run in full, since one may build what the next one runs. */
function checksOfOthers({ task, config }: StageWork, merged: PlanTask[], all: Check[]): Check[] {
  const own = new Set(rootedChecks(task).map(keyOfCheck));
  return all.every((check) => own.has(keyOfCheck(check))) ? [] : combinedChecks(merged, [], config);
}
