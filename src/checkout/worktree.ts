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
import type { WorktreeSpec } from './checkout.ts';
import { SharedCheckout } from './shared.ts';

const RECURSIVE_COPY = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };

/** A run treats it as it does the user's workspace. It outlives the run, so whoever dispatches to it creates and removes it. */
export class Worktree extends SharedCheckout {
  readonly repository: string;

  constructor(spec: WorktreeSpec) {
    super(spec);
    this.repository = spec.repository;
  }

  /** On a branch that exists. Nothing may be in its folder. */
  createOnBranch(branch: string, git: SupervisedGit): Promise<void> {
    return this.#add([this.root, branch], git);
  }

  /** With a detached HEAD. It replaces whatever was there. */
  async createAtCommit(commit: string, git: SupervisedGit): Promise<void> {
    await stopAbandonedGit(this.root);
    await this.remove();
    await this.#add(['--detach', this.root, commit], git);
  }

  #add(args: string[], git: SupervisedGit): Promise<void> {
    const { root, repository } = this;
    return oneAtATime(async () => {
      fs.mkdirSync(path.dirname(root), { recursive: true });
      const failure = await superviseGit(['worktree', 'add', '--quiet', ...args], { ...git, cwd: repository }, root);
      if (failure !== null)
        throw machineError('WORKTREE_FAILED', `No worktree could be made: ${failure}`, 'Mend that, and run again.');
    });
  }

  /** Removes the folder, whatever is in it, and git's record of it. For one that may hold work, see `keep-work.ts`. */
  remove(): Promise<void> {
    const { root, repository } = this;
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
  async copyIn(patterns: string[]) {
    const { root, repository } = this;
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
}

async function matchesOf(root: string, pattern: string): Promise<string[]> {
  if (fs.existsSync(path.join(root, pattern))) return [pattern];

  const options = { cwd: root, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  return (await fastGlob(pattern, { ...options, ignore: ['**/.git', '**/.git/**', '**/node_modules/**'] })).sort();
}
