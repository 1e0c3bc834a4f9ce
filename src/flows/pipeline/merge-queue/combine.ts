import { NO_PROVISIONS } from '../../../checkout/provision.ts';
import { THE_INDEX, treeWith } from '../../../git/commit.ts';
import { conflictedFiles } from '../../../git/entries.ts';
import { isAncestor } from '../../../git/history.ts';
import { commitTree, resetTo, startMerge } from '../../../git/merge.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import type { Batch, PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { labelOf } from '../names.ts';
import type { StageWork } from '../stage-work.ts';
import { batchWorktreeOf } from './batch-worktree.ts';

export interface ReviewedTask {
  task: PlanTask;
  head: string;
}

/**
 * Makes a merge commit for each task, one on top of the other, from `tip` on. No branch moves. A task that conflicts is
 * left out, and if that is the first, so are all.
 */
export async function combineTasks(job: StageWork, tasks: ReviewedTask[], tip: string): Promise<Batch> {
  const checkout = batchWorktreeOf(job.task);
  await checkout.createFromCommit(tip, job.projectGit, NO_PROVISIONS);
  const git = { ...job.projectGit, cwd: checkout.root };
  const combined: Batch['tasks'] = [];

  for (const { task, head } of tasks) {
    const previous = combined.at(-1)?.commit ?? tip;
    const tree = await mergedTree(git, head, previous);
    if (tree !== null) {
      const commit = await commitTree(git, tree, [previous, head], `Merge ${labelOf(task)}`);
      combined.push({ id: task.id, head, commit });
    } else if (combined.length === 0) break;
  }

  const last = combined.at(-1);
  if (last !== undefined) await checkout.publishCommit(last.commit);
  return { tip, tasks: combined };
}

/** The task is "ours", as in a refresh of its branch, since a merge driver may prefer one side. Null if it cannot be merged. */
async function mergedTree(git: SupervisedGit, head: string, previous: string): Promise<string | null> {
  const { cwd } = git;
  if (await isAncestor(cwd, head, previous)) return null;
  if (await isAncestor(cwd, previous, head)) return `${head}^{tree}`;

  await resetTo(cwd, null, head, { hard: true });
  await startMerge(previous, git);
  return (await conflictedFiles(cwd)).length > 0 ? null : treeWith(cwd, THE_INDEX, []);
}
