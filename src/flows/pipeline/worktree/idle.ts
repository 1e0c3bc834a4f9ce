import { isAncestor } from '../../../git/history.ts';
import { mergeHead } from '../../../git/merge.ts';
import { operationUnderWay } from '../../../git/operation.ts';
import { requireIdleTree } from '../../../git/require-idle.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import type { Job } from '../job.ts';
import { planTip } from './branches.ts';

/** Before a stage begins. An open merge of the plan's branch is the pipeline's own, which the stage concludes. */
export async function requireNoForeignOperation(job: Job): Promise<void> {
  const { task, worktree } = job;
  if (task.status === 'merging' && task.progress.conflict !== null) return;

  const theirs = await mergeHead(worktree);
  const isOwn =
    theirs !== null &&
    (await operationUnderWay(worktree)) === 'merge' &&
    (await isAncestor(worktree, theirs, await planTip(getBranch(task))));
  if (!isOwn) await requireIdleTree(worktree);
}
