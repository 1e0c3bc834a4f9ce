import fs from 'node:fs';
import path from 'node:path';
import { machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { realPath } from '../system/paths.ts';
import { git, tryGit } from './git.ts';
import { gitFoldersOf } from './locate.ts';
import { type HookedGit, superviseGit } from './supervised-git.ts';

/** Git reads every worktree's files while it adds or removes one, and trips over another that is half made. */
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
    const complaint = await superviseGit(['worktree', 'add', '--quiet', ...what], options, folder);
    if (complaint !== null)
      throw machineError('WORKTREE_FAILED', `No worktree could be made: ${complaint}`, 'Mend that, and run again.');
  });
}

/** With all that is in it, and git's record of it. Other worktrees are never pruned. */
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

/** Those that are still there, the main one included. */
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
