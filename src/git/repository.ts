import fs from 'node:fs';
import path from 'node:path';
import { readTextOrEmpty } from '../system/files.ts';
import { isFolder } from '../system/paths.ts';
import { askGit, git, tryGit } from './git.ts';
import { locate } from './locate.ts';

/** Null before the first commit. */
export async function readHead(folder: string): Promise<string | null> {
  const head = await resolveRef(folder, 'HEAD');
  // A branch whose ref is damaged looks like one with no commit, until git is asked for its name.
  if (head === null) await readBranch(folder);
  return head;
}

/** Null if there is no such ref. Throws if the ref is there but its commit is missing. */
export async function resolveRef(cwd: string, ref: string): Promise<string | null> {
  const commit = await resolveCommit(cwd, ref);
  if (commit !== null) return commit;

  const target = await askGit(['rev-parse', '--quiet', '--verify', ref], { cwd });
  if (target !== null) await git(['cat-file', '-t', target], { cwd });
  return target;
}

/** HEAD, if git can still read every folder of it. Far quicker than listing its files. */
export async function readIntactHead(folder: string): Promise<string | null> {
  const trees = ['rev-list', '--objects', '--no-walk', '--no-object-names', '--filter=blob:none', 'HEAD', '--'];
  return (await tryGit(trees, { cwd: folder }))?.split('\n', 1)[0] || null;
}

export function resolveCommit(folder: string, revision: string): Promise<string | null> {
  return askGit(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`], { cwd: folder });
}

/** Throws git's own reason if the folder is in a repository that git cannot use. */
export async function requireWorkingGit(folder: string): Promise<void> {
  const { tree, git: folders } = locate(folder);
  await (folders === null ? refuseDamagedRepository(tree) : readHead(tree));
}

/** For a folder in which no repository was found: throws git's reason if there is one, but it is damaged. */
export async function refuseDamagedRepository(folder: string): Promise<void> {
  const dotGit = path.join(folder, '.git');
  // Agents' sandboxes and hook installers leave a `.git` behind that never was a repository.
  const wasRepository = isFolder(dotGit)
    ? fs.readdirSync(dotGit).includes('objects')
    : readTextOrEmpty(dotGit).startsWith('gitdir:');

  if (wasRepository) await git(['rev-parse', '--git-dir'], { cwd: folder });
  else if (path.dirname(folder) !== folder) await refuseDamagedRepository(path.dirname(folder));
}

export async function readShortStatus(folder: string, pathspecs: string[] = []): Promise<string> {
  const status = ['-c', 'color.status=false', 'status', '--short', '--no-branch', '--', ...pathspecs];
  return (await git(status, { cwd: folder })).toString().trimEnd();
}

/** The branch that HEAD names, which may have no commit yet. Null when HEAD is detached. */
export async function readBranch(folder: string): Promise<string | null> {
  const ref = await askGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd: folder });
  return ref?.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null;
}
