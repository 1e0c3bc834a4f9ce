import path from 'node:path';
import { currentBranch, moveHead } from '../git/branch.ts';
import type { IndexFlags } from '../git/entries.ts';
import { askGit, git, gitText } from '../git/git.ts';
import { isAncestor } from '../git/history.ts';
import { locate } from '../git/locate.ts';
import { requireIdleTree } from '../git/operation.ts';
import { readHead } from '../git/repository.ts';
import { folderOfGitFile } from './git-state.ts';
import { restoreFiles } from './restore-files.ts';
import { compareIndexes, currentEntries, restoreIndex } from './restore-index.ts';
import {
  type Change,
  type GitState,
  isSameState,
  ownRepository,
  pathsOf,
  type RepositoryState,
  type Snapshot,
} from './snapshot.ts';

/** All that an undo may put back in a repository, apart from the content of its index. */
export interface RestorableState extends GitState, Pick<RepositoryState, 'folder' | 'head' | 'branch'> {
  flags: IndexFlags;
}

export interface GitStateChange {
  before: RestorableState;
  after: RestorableState;
}

/** Undefined for a snapshot from a release that did not record it. */
export function restorableStateOf(repository: RepositoryState | undefined): RestorableState | undefined {
  if (repository?.gitState === undefined) return undefined;

  const { folder, head, branch, flags = [], gitState } = repository;
  return { folder, head, branch, flags, ...gitState };
}

/** The named values that differ, with null for what is absent. */
export function differingValues<Value>(
  before: [string, Value][],
  after: [string, Value][],
  isSame: (one: Value | null, other: Value | null) => boolean = (one, other) => String(one) === String(other),
): { path: string; before: Value | null; after: Value | null }[] {
  const [was, is] = [new Map(before), new Map(after)];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((name) => ({ path: name, before: was.get(name) ?? null, after: is.get(name) ?? null }))
    .filter((change) => !isSame(change.before, change.after));
}

export function settingChanges({ before, after }: Record<keyof GitStateChange, GitState>): Change[] {
  return differingValues(before.settingFiles, after.settingFiles, isSameState);
}

/** The names of the files and refs of an operation that differ. */
export function operationDifferences(one: GitState, other: GitState): string[] {
  return pathsOf([...operationFileChanges(one, other), ...differingValues(one.operationRefs, other.operationRefs)]);
}

const operationFileChanges = (before: GitState, after: GitState): Change[] =>
  differingValues(before.operationFiles, after.operationFiles, isSameState);

export function droppedStashes(from: GitState, to: GitState): string[] {
  return from.stashes.filter((commit) => !to.stashes.includes(commit));
}

/** Puts back HEAD, the operation, the settings and the stash. It moves no branch, and drops no stash. */
export async function restoreGitState(workspace: string, change: GitStateChange): Promise<void> {
  const { before, after } = change;
  const { tree: cwd, git: folders } = locate(path.join(workspace, after.folder));
  if (folders === null) return;

  // `git status` and `git checkout -` read this wording from the reflog.
  const reason = ['-m', `checkout: moving from ${before.branch ?? before.head} to ${after.branch ?? after.head}`];
  if (after.branch !== null && after.branch !== before.branch)
    await git(['symbolic-ref', ...reason, 'HEAD', `refs/heads/${after.branch}`], { cwd });
  else if (after.branch === null && after.head !== null && (before.branch !== null || after.head !== before.head))
    await git(['update-ref', ...reason, '--no-deref', 'HEAD', after.head], { cwd });

  for (const { path: ref, after: object } of differingValues(before.operationRefs, after.operationRefs))
    await git(['update-ref', '--no-deref', ...(object === null ? ['-d', ref] : [ref, object])], { cwd });

  for (const file of [...operationFileChanges(before, after), ...settingChanges(change)])
    restoreFiles({ workspace: folderOfGitFile(folders, file.path), hooksFolder: null }, [file]);

  for (const commit of droppedStashes(after, before).reverse()) {
    const subject = await gitText(['log', '-1', '--no-show-signature', '--format=%s', commit], { cwd });
    await git(['stash', 'store', `--message=${subject}`, commit], { cwd });
  }
}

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
