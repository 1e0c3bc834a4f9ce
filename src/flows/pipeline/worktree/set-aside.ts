import { isEnvFile } from '../../../execution/sort-changes.ts';
import { createRef } from '../../../git/branch.ts';
import { treeWith } from '../../../git/commit.ts';
import { commitTreeUnsigned, discard, resetTo } from '../../../git/merge.ts';
import { readHead } from '../../../git/repository.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import type { Job } from '../job.ts';
import { labelOf } from '../names.ts';
import { uncommittedIn } from './edits.ts';
import { keepFiles } from './shelf.ts';

/** Keeps a task's commits and edits under a ref of their own, which it returns. No `.env` goes in, and nothing else changes. */
export async function setAside({ task, worktree, project }: Job, tip: string): Promise<string> {
  const ref = `refs/agentctl/set-aside/${task.id}/${Date.now()}`;
  let commit = tip;

  if (isWorktree(worktree)) {
    const head = (await readHead(worktree)) ?? tip;
    const edits = (await uncommittedIn(task)).edits.filter((file) => !isEnvFile(file));
    const tree = await treeWith(worktree, head, edits);
    commit = await commitTreeUnsigned(worktree, tree, [...new Set([head, tip])], `Set aside: ${labelOf(task)}`);
  }
  await createRef(project.root, ref, commit);
  return ref;
}

/** Takes the worktree back to a commit, once what it holds has been set aside. */
export async function rewind(job: Job, commit: string): Promise<void> {
  const { worktree, branch } = job;
  job.observer.onNews?.(`What is taken back is kept as ${await setAside(job, commit)}.`);
  job.warn(...keepFiles(job.task, (await uncommittedIn(job.task)).edits.filter(isEnvFile)));

  await resetTo(worktree, branch, commit, { hard: true });
  await discard(worktree, (await uncommittedIn(job.task)).edits);
  job.remember({ setUpFor: null, committedUpTo: lastSequence() });
}
