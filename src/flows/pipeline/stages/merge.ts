import { isDeepStrictEqual } from 'node:util';
import { isAncestor } from '../../../git/history.ts';
import { commitTree } from '../../../git/merge.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { transaction } from '../../../ledger/database.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import { notesOf } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { readSealedResult } from '../../../runs/sealed.ts';
import { loadPlan } from '../../../runs/stored-run.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { endTaskIfOpen } from '../../runtime/cycles.ts';
import { runChecksAlone } from '../attempts.ts';
import { headOf } from '../commit.ts';
import { combinedChecks, writeCombinedCheck } from '../contracts.ts';
import { labelOf, runTaskOf, SCHEDULER } from '../names.ts';
import { fastForwardBranch, mergedTasksOf, planTip } from '../plan-branch.ts';
import { combinedProof, heldOutWarnings } from '../proof.ts';
import type { StageWork } from '../stage-work.ts';
import { CHANGED_SINCE_REVIEW, MOST_REPEATED_REVIEWS } from '../states.ts';
import { isAsReviewed } from '../worktree/files.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';
import { mergePlanBranch } from './merge-plan-branch.ts';
import { resolveAndReview } from './resolve-conflict.ts';

/** A round is repeated when the plan's branch has moved. It takes somebody committing by hand to reach this limit. */
const MOST_ROUNDS = 10;

/** Brings the task's branch up to date, checks the combined tree there, and only then moves the plan's branch. */
export async function merge(job: StageWork): Promise<void> {
  const plan = getBranch(job.task);
  const { worktree } = job;

  for (let round = 1; round <= MOST_ROUNDS; round++) {
    if (job.progress.conflict !== null) await resolveAndReview(job, job.progress.conflict);
    if (job.task.status !== 'merging') return;

    const [head, tip] = [await headOf(job), await planTip(plan)];
    if ((await isAncestor(worktree, head, tip)) && (await holdsReviewed(job, tip))) return markMerged(job, head, tip);
    if (!(await isAsReviewed(job.task))) return reviewAgain(job);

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
    const obstacle = await fastForwardBranch(plan.name, commit, job.projectGit);
    if (obstacle !== null && (await planTip(plan)) === tip) return job.move('merge_incomplete', { reason: obstacle });
  }
  job.move('merge_incomplete', { reason: `${plan.name} keeps moving.` });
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
  const checks = combinedChecks(merged, [job.task], job.config);
  if (checks.length === 0) return null;

  const last = job.runsSince(job.progress.stageFrom, 'validation', 'merge').at(-1);
  const earlier = last?.deliverable ? readSealedResult(last) : undefined;
  // A resolution may have been checked on this commit too, but with other commands.
  if (last && earlier?.baseline.head === head && isDeepStrictEqual(loadPlan(last.id).contract.checks, checks))
    return null;

  await runSetupIfNeeded(job);
  job.observer.onMessage?.('Checking the combined tree.');
  const { keys, settings } = combinedProof([...merged, job.task], job.config, tip);
  const write = () => writeCombinedCheck(job, checks, keys);
  const result = await runChecksAlone(job, write, 'merge', settings);
  job.warn(...heldOutWarnings(checks, result));
  return result.deliverable ? null : summarizeFailure(result);
}

/** To be called only once the plan's branch holds the commit, whoever put it there. */
async function markMerged(job: StageWork, head: string, tip: string): Promise<void> {
  const { task, progress, worktree } = job;
  const isOwn = progress.mergeCommit !== null && (await isAncestor(worktree, progress.mergeCommit, tip));
  const approval = notesOf(task.id).findLast(({ action }) => action === 'approve');
  const passed = job.runsSince(0, task.spec.taskType).findLast(({ deliverable }) => deliverable);

  transaction(() => {
    job.move('merged', { mergeCommit: isOwn ? progress.mergeCommit : head });
    const decision = { by: approval?.by ?? SCHEDULER, note: approval?.text ?? null, runId: passed?.id ?? null };
    endTaskIfOpen(runTaskOf(task), { kind: 'accepted', ...decision });
  });
}
