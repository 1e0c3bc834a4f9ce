import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../system/files.ts';
import { isFolder, realPath } from '../system/paths.ts';
import { originOf } from '../system/worktree-folders.ts';

export interface GitFolders {
  /** Holds this work tree's HEAD and index. */
  gitDir: string;
  /** Holds the objects, configuration and hooks that all its worktrees share. */
  commonDir: string;
}

/** The repository and project that a folder belongs to. Found without starting git, since every command needs it. */
export interface Location {
  /** The root of the git work tree around the folder, else the folder itself. */
  tree: string;
  git: GitFolders | null;
  /** The project's own folder: that of the main work tree, or of a bare repository. */
  root: string;
}

export function locate(folder: string): Location {
  const start = realPath(folder);

  for (let tree = start; ; tree = path.dirname(tree)) {
    const git = gitFoldersOf(tree);
    if (git !== null) return { tree, git, root: rootOf(git) };
    if (tree === path.dirname(tree)) return { tree: start, git: null, root: start };
  }
}

/** Null unless `tree` is itself the root of a work tree. */
export function gitFoldersOf(tree: string): GitFolders | null {
  const dotGit = path.join(tree, '.git');
  const gitDir = isFolder(dotGit) ? dotGit : followPointer(dotGit, 'gitdir: ');
  if (gitDir === undefined || !fs.existsSync(path.join(gitDir, 'HEAD'))) return null;

  return { gitDir, commonDir: followPointer(path.join(gitDir, 'commondir'), '') ?? gitDir };
}

function followPointer(file: string, prefix: string): string | undefined {
  const text = ifPresent(() => (fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : undefined));
  if (!text?.startsWith(prefix)) return undefined;
  return realPath(path.resolve(path.dirname(file), text.slice(prefix.length).trim()));
}

const rootOf = ({ commonDir }: GitFolders) =>
  path.basename(commonDir) === '.git' ? path.dirname(commonDir) : commonDir;

/** Where a workspace's configuration may be, nearest first. A linked worktree falls back on the main one, and a task's uses the user's. */
export function configFoldersOf(workspace: string): string[] {
  const folder = originOf(workspace);
  const { tree, root } = locate(folder);
  return [...new Set([realPath(folder), tree, root])];
}
