import path from 'node:path';
import { realPath } from '../system/paths.ts';
import { isSubmoduleEntry, readIndexEntries } from './entries.ts';
import { git, tryGit } from './git.ts';
import { gitFoldersOf } from './locate.ts';

let lastCommand: Promise<unknown> = Promise.resolve();

/** For every `git worktree` command, since each reads the files of all worktrees, and fails on one that is half made. */
export function oneAtATime<Value>(command: () => Promise<Value>): Promise<Value> {
  const result = lastCommand.then(command);
  lastCommand = result.catch(() => {});
  return result;
}

export const isWorktree = (folder: string): boolean => gitFoldersOf(folder) !== null;

/** The work tree that has this branch checked out, if one has. */
export async function workTreeWithBranch(cwd: string, branch: string): Promise<string | undefined> {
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
