import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { tryGit } from '../git/git.ts';
import { type SupervisedGit, stopAbandonedGit, superviseGit } from '../git/supervised-git.ts';
import { oneAtATime } from '../git/worktrees.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { isFolder, realPath } from '../system/paths.ts';
import { RECURSIVE_COPY } from './provision.ts';

/* Making and removing the checkouts that are git worktrees. They outlive a run, so whoever dispatches to them does this. */

export interface Worktree {
  root: string;
  /** The root of the user's own work tree. */
  repository: string;
}

/** A checkout of the kind `worktree`, on a branch that exists. Nothing may be in its folder. */
export function createWorktree(worktree: Worktree, branch: string, git: SupervisedGit): Promise<void> {
  return addWorktree(worktree, [worktree.root, branch], git);
}

/** A checkout of the kind `clean`, from a commit: a worktree with a detached HEAD, which replaces whatever was there. */
export async function createCleanCheckout(worktree: Worktree, commit: string, git: SupervisedGit): Promise<void> {
  await stopAbandonedGit(worktree.root);
  await removeWorktree(worktree);
  await addWorktree(worktree, ['--detach', worktree.root, commit], git);
}

function addWorktree({ root, repository }: Worktree, args: string[], git: SupervisedGit): Promise<void> {
  return oneAtATime(async () => {
    fs.mkdirSync(path.dirname(root), { recursive: true });
    const failure = await superviseGit(['worktree', 'add', '--quiet', ...args], { ...git, cwd: repository }, root);
    if (failure !== null)
      throw machineError('WORKTREE_FAILED', `No worktree could be made: ${failure}`, 'Mend that, and run again.');
  });
}

/** Removes the folder, whatever is in it, and git's record of it. For one that may hold work, see `keep-work.ts`. */
export function removeWorktree({ root, repository }: Worktree): Promise<void> {
  return oneAtATime(async () => {
    if (fs.existsSync(root)) removeTree(root);
    // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
    await tryGit(['worktree', 'remove', '--force', '--force', root], { cwd: repository });
  });
}

/**
 * Copies what the patterns match in the user's work tree and the worktree lacks, so tracked files stay as committed.
 * Returns the paths that it copied, and the patterns that matched nothing.
 */
export async function copyInto({ root, repository }: Worktree, patterns: string[]) {
  const copied: string[] = [];
  const unmatched: string[] = [];

  const copy = (file: string): void => {
    const [source, destination] = [path.join(repository, file), path.join(root, file)];
    const present = lstatIfPresent(destination);
    if (present === undefined) {
      // A link, as `.env` often is, would lead nowhere from the worktree, so its target is copied.
      fs.cpSync(realPath(source), destination, RECURSIVE_COPY);
      copied.push(file);
    } else if (present.isDirectory() && isFolder(source)) {
      for (const name of fs.readdirSync(source)) if (name !== '.git') copy(path.posix.join(file, name));
    }
  };

  for (const pattern of patterns) {
    const matches = await matchesOf(repository, pattern.replace(/\/(\*\*)?$/, ''));
    if (matches.length === 0) unmatched.push(pattern);
    for (const file of matches) copy(file);
  }
  return { copied, unmatched };
}

async function matchesOf(root: string, pattern: string): Promise<string[]> {
  if (fs.existsSync(path.join(root, pattern))) return [pattern];

  const options = { cwd: root, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  return (await fastGlob(pattern, { ...options, ignore: ['**/.git', '**/.git/**', '**/node_modules/**'] })).sort();
}
