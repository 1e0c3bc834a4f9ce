import fs from 'node:fs';
import path from 'node:path';
import { machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { realPath } from '../system/paths.ts';
import { isSubmoduleEntry, readIndexEntries } from './entries.ts';
import { git, tryGit } from './git.ts';
import { gitFoldersOf } from './locate.ts';
import { type HookedGit, superviseGit } from './supervised-git.ts';

/** Git reads every worktree's files while it adds or removes one, and fails on another that is half made. */
let lastChange: Promise<unknown> = Promise.resolve();

function oneAtATime<Value>(change: () => Promise<Value>): Promise<Value> {
  const changed = lastChange.then(change);
  lastChange = changed.catch(() => {});
  return changed;
}

export function isWorktree(folder: string): boolean {
  return gitFoldersOf(folder) !== null;
}

/** Checks out a branch, or a commit with a detached HEAD, in a new worktree of the repository at `cwd`. */
export function addWorktree(folder: string, at: { branch: string } | { commit: string }, options: HookedGit) {
  return oneAtATime(async () => {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    const what = 'branch' in at ? [folder, at.branch] : ['--detach', folder, at.commit];
    const failure = await superviseGit(['worktree', 'add', '--quiet', ...what], options, folder);
    if (failure !== null)
      throw machineError('WORKTREE_FAILED', `No worktree could be made: ${failure}`, 'Mend that, and run again.');
  });
}

/** Removes the folder with all that is in it, and git's record of it. Other worktrees are never pruned. */
export function removeWorktree(cwd: string, folder: string): Promise<void> {
  return oneAtATime(async () => {
    if (fs.existsSync(folder)) removeTree(folder);
    await tryGit(['worktree', 'remove', '--force', '--force', folder], { cwd });
  });
}

/** The work tree that has this branch checked out, if one has. */
export async function checkoutOf(cwd: string, branch: string): Promise<string | undefined> {
  return (await listWorktrees(cwd)).find((worktree) => worktree.branch === branch)?.folder;
}

/** The work trees whose folders still exist, the main one included. */
export function listWorktrees(cwd: string): Promise<{ folder: string; branch: string | undefined }[]> {
  return oneAtATime(async () => {
    const entries = (await git(['worktree', 'list', '--porcelain'], { cwd })).toString().split('\n\n');
    return entries.flatMap((entry) => {
      const folder = /^worktree (.+)/.exec(entry)?.[1];
      const branch = /^branch refs\/heads\/(.+)/m.exec(entry)?.[1];
      return folder !== undefined && isWorktree(folder) ? { folder: realPath(folder), branch } : [];
    });
  });
}

/** Submodules with an edited file, or a commit that no remote has. In a worktree they are clones, removed with it. */
export async function submodulesWithOwnWork(tree: string): Promise<string[]> {
  const found: string[] = [];
  for (const [file, entries] of await readIndexEntries(tree)) {
    const isSubmodule = entries.some(isSubmoduleEntry);
    if (isSubmodule && isWorktree(path.join(tree, file)) && (await hasOwnWork(path.join(tree, file)))) found.push(file);
  }
  return found;
}

/** Whether a repository has the only copy of some work. One that git cannot read is assumed to. */
export async function hasOwnWork(cwd: string): Promise<boolean> {
  const edits = await tryGit(['status', '--porcelain', '--untracked-files=no'], { cwd });
  const commits = await tryGit(['rev-list', '-1', 'HEAD', '--branches', '--not', '--remotes', '--tags'], { cwd });
  return edits !== '' || commits !== '' || (await submodulesWithOwnWork(cwd)).length > 0;
}
