import path from 'node:path';
import type { IndexFlags } from '../git/entries.ts';
import { git, gitText } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { folderOfGitFile } from './git-state.ts';
import { restoreFiles } from './restore-files.ts';
import { type Change, type GitState, isSameState, pathsOf, type RepositoryState } from './snapshot.ts';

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
