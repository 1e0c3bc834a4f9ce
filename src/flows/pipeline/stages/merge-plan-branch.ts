import { THE_INDEX, treeWith } from '../../../git/commit.ts';
import { conflictedFiles } from '../../../git/entries.ts';
import { changedBetween, isAncestor } from '../../../git/history.ts';
import { commitTree, discardChanges, mergeHead, resetTo, startMerge } from '../../../git/merge.ts';
import { operationUnderWay } from '../../../git/operation.ts';
import { requireIdleTree } from '../../../git/require-idle.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import type { Conflict } from '../../../ledger/pipeline/task.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { headOf } from '../commit.ts';
import type { TaskJob } from '../job.ts';
import { planTip } from '../plan-branch.ts';
import { uncommittedIn } from '../worktree/files.ts';

export type MergeConflict = Omit<Conflict, 'resume' | 'resolution'>;

/** Merges the plan's branch into the task's. After a conflict, the merge is left open. */
export function mergePlanBranch(job: TaskJob): Promise<MergeConflict | null> {
  return withExclusiveTree(job.worktree, async () => {
    const { worktree } = job;
    const [ours, theirs] = [await headOf(job), await planTip(getBranch(job.task))];
    if (await isAncestor(worktree, theirs, ours)) return null;

    const incoming = new Set(await changedBetween(worktree, ours, theirs));
    const inTheWay = (await uncommittedIn(job.task)).neverCommitted.filter((file) => incoming.has(file));
    await discardChanges(worktree, inTheWay);

    await startMerge(theirs, job.git);
    return commitMerge(job, ours, theirs);
  });
}

/** Ends a merge that a killed scheduler, or a person, left open. What is in it must be checked and reviewed anew. */
export async function finishOpenMerge(job: TaskJob): Promise<MergeConflict | null> {
  const theirs = await mergeHead(job.worktree);
  if (theirs === null) return null;

  job.saveProgress({ checked: [], reviewed: [] });
  return commitMerge(job, await headOf(job), theirs);
}

export function planMergeMessage(job: TaskJob): string {
  return `Merge ${getBranch(job.task).name} into ${job.branch}`;
}

async function commitMerge(job: TaskJob, ours: string, theirs: string): Promise<MergeConflict | null> {
  const { worktree, branch } = job;
  const files = await conflictedFiles(worktree);
  const tree = await treeWith(worktree, THE_INDEX, files);
  const hasNothingOfItsOwn =
    files.length === 0 &&
    (await changedBetween(worktree, theirs, tree)).length === 0 &&
    (await isAncestor(worktree, ours, theirs));
  const commit = hasNothingOfItsOwn ? theirs : await commitTree(job.git, tree, [ours, theirs], planMergeMessage(job));
  if (files.length > 0) return { ours, theirs, marked: commit, files };

  // The change is the same. Whether it still works is for the checks of the combined tree to say.
  const extended = (commits: string[]) => (commits.includes(ours) ? [...commits, commit] : commits);
  job.saveProgress({ checked: extended(job.progress.checked), reviewed: extended(job.progress.reviewed) });
  await resetTo(worktree, branch, commit);
  return null;
}

/** Refuses a stage during somebody's git operation. An open merge of the plan's branch is ours, and the stage ends it. */
export async function requireNoForeignOperation(job: TaskJob): Promise<void> {
  const { task, worktree } = job;
  if (task.status === 'merging' && task.progress.conflict !== null) return;

  const theirs = await mergeHead(worktree);
  const isOwn =
    theirs !== null &&
    (await operationUnderWay(worktree)) === 'merge' &&
    (await isAncestor(worktree, theirs, await planTip(getBranch(task))));
  if (!isOwn) await requireIdleTree(worktree);
}
