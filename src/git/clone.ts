import fs from 'node:fs';
import path from 'node:path';
import { machineError } from '../system/errors.ts';
import { ifPresent, removeTree } from '../system/files.ts';
import { borrowObjects } from './borrow-objects.ts';
import { copySettings } from './clone-settings.ts';
import { git, gitText, tryGit } from './git.ts';
import { gitFoldersOf } from './locate.ts';
import { readBranch, readHead } from './repository.ts';
import { type SupervisedGit, superviseGit } from './supervised-git.ts';

/*
 * A checkout has a repository of its own, and only borrows the objects of the user's. A linked worktree would share the
 * stash, the configuration and the hooks, and git would give its hooks a GIT_DIR that leads to the user's repository.
 * The files are written here, because `git clone` would rename the branches and leave the settings behind.
 */

const LIST_REFS = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes'];

/**
 * Gives `root` a new repository with the refs, HEAD and settings of the work tree `source`, and an empty index. If `source`
 * has no repository, neither has the new one any commit.
 */
export async function cloneInto(root: string, source: string): Promise<void> {
  const gitDir = path.join(root, '.git');
  const write = (file: string, content: string | Buffer) => fs.writeFileSync(path.join(gitDir, file), content);
  removeTree(gitDir);
  for (const folder of ['objects/info', 'refs/heads', 'refs/tags'])
    fs.mkdirSync(path.join(gitDir, folder), { recursive: true });

  const folders = gitFoldersOf(source);
  if (folders === null) return write('HEAD', 'ref: refs/heads/main\n');

  borrowObjects(root, folders);
  ifPresent(() => fs.copyFileSync(path.join(folders.commonDir, 'shallow'), path.join(gitDir, 'shallow')));
  const [refs, branch] = await Promise.all([
    git(LIST_REFS, { cwd: source }),
    readBranch(source),
    copySettings(root, source),
  ]);
  write('packed-refs', refs);
  write('HEAD', `${branch === null ? await readHead(source) : `ref: refs/heads/${branch}`}\n`);
}

/** Writes the files of a branch or a commit into a new clone, through the user's filters and `post-checkout` hook. */
export async function checkOutFirst(revision: string, isBranch: boolean, options: SupervisedGit): Promise<void> {
  // Coming from a branch with no commit, the hook is told that this is the first checkout, as after `git clone`.
  fs.writeFileSync(path.join(options.cwd, '.git', 'HEAD'), 'ref: refs/heads/agentctl-no-commit-yet\n');
  const flags = ['--quiet', '--force', '--no-recurse-submodules', isBranch ? '--no-guess' : '--detach'];
  const failure = await superviseGit(['checkout', ...flags, revision, '--'], options);
  if (failure !== null)
    throw machineError('WORKTREE_FAILED', `No worktree could be made: ${failure}`, 'Mend that, and run again.');
}

/** The refs that a clone gets, and those below `further` prefixes, each with its object id. */
export async function readRefs(cwd: string, ...further: string[]): Promise<Map<string, string>> {
  const lines = (await gitText([...LIST_REFS, ...further], { cwd })).matchAll(/^(\w+) (.+)$/gm);
  return new Map([...lines].map(([, id = '', ref = '']) => [ref, id]));
}

/** A history filter prunes the objects of the old commits at once, also those that a clone has borrowed. */
export async function hasLostItsCommit(cwd: string): Promise<boolean> {
  if ((await tryGit(['cat-file', '-e', 'HEAD^{tree}'], { cwd })) !== null) return false;
  return (await tryGit(['rev-parse', '--verify', '--quiet', 'HEAD'], { cwd })) !== null;
}

/** Brings commits that were made in a clone into the repository in `cwd`. No ref moves. */
export async function fetchCommits(cwd: string, clone: string, commits: string[]): Promise<void> {
  // Only version 2 lets a commit be asked for that no ref names.
  const settings = ['-c', 'protocol.version=2', '-c', 'protocol.file.allow=always'];
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  await git([...settings, 'fetch', ...flags, clone, ...commits], { cwd });
}
