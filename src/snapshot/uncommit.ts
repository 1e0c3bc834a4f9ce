import { currentBranch, moveHead } from '../git/branch.ts';
import { askGit, git } from '../git/git.ts';
import { isAncestor } from '../git/history.ts';
import { readHead } from '../git/repository.ts';
import { requireIdleTree } from '../git/require-idle.ts';
import { compareIndexes, currentEntries, restoreIndex } from './restore-index.ts';
import { ownRepository, type Snapshot } from './snapshot.ts';

export interface UncommitResult {
  /** The commits that were taken off the branch, as `<id> <subject>`. */
  commits: string[];
  /** The branch that the run switched to, if it did. That branch is left as it is. */
  otherBranch: string | null;
  /** The run's commits are still on the branch, because somebody has committed on top of them. */
  hasCommitsOnTop: boolean;
}

/** Puts HEAD and the index back as they were before a run. The files stay: what it committed or staged becomes an edit. */
export async function uncommitRun(before: Snapshot, last: Snapshot): Promise<UncommitResult> {
  const [was, is] = [ownRepository(before), ownRepository(last)];
  const cwd = before.workspace;
  const nothing: UncommitResult = { commits: [], otherBranch: null, hasCommitsOnTop: false };
  if (was === undefined || is === undefined) return nothing;
  if ((await readHead(cwd)) !== is.head) {
    const hasCommitted = was.head !== is.head && was.branch === is.branch;
    const hasCommitsOnTop = hasCommitted && is.head !== null && (await isAncestor(cwd, is.head, 'HEAD'));
    return { ...nothing, hasCommitsOnTop };
  }

  const changes = (await compareIndexes(last, before)).filter(({ folder }) => folder === '');
  const entriesOf = await currentEntries(last, changes);
  const staged = changes.filter((change) => entriesOf(change).join() === change.before.join());
  if (staged.length > 0 || was.head !== is.head || was.branch !== is.branch) await requireIdleTree(cwd);
  await restoreIndex(last, staged);

  const branch = await currentBranch(cwd);
  const otherBranch = branch === was.branch ? null : branch;
  if (was.branch !== null && was.branch !== is.branch)
    await git(['symbolic-ref', 'HEAD', `refs/heads/${was.branch}`], { cwd });
  if ((await readHead(cwd)) === was.head) return { ...nothing, otherBranch };

  const range = was.head === null ? 'HEAD' : `${was.head}..HEAD`;
  const log = await askGit(['log', '--format=%h %s', '--no-show-signature', '--ignore-missing', range, '--'], { cwd });
  await moveHead(cwd, was.head, "agentctl: fold back a worker's commits");
  return { ...nothing, otherBranch, commits: log ? log.split('\n') : [] };
}
