import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { NOTEBOOK } from '../../notebook/format.ts';
import { usageError } from '../../system/errors.ts';
import { isFolder, realPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import { originOf } from '../../system/worktree-folders.ts';
import { worktreeFolderOf } from './folders.ts';
import { loadSession } from './record.ts';

/** The folder named, else the nearest one with a long run, else the root of the working tree. */
export function findLongrunRoot(project: string | undefined): string {
  if (project !== undefined) {
    if (isFolder(project)) return outsideOwnWorktree(realPath(project));
    throw usageError('USAGE', `--project ${project} is not a folder.`, 'Check the path.');
  }

  const { tree } = locate(process.cwd());
  const hasLongrun = (folder: string) => isFolder(path.join(folder, NOTEBOOK)) || loadSession(folder)?.worktree;
  let folder = realPath(process.cwd());
  while (folder !== tree && !hasLongrun(folder)) folder = path.dirname(folder);
  return outsideOwnWorktree(folder);
}

/** A command that is typed in a long run's worktree means the workspace behind it. */
function outsideOwnWorktree(folder: string): string {
  const origin = originOf(folder);
  const session = origin === folder ? undefined : loadSession(origin);
  return session && worktreeFolderOf(session) === folder ? origin : folder;
}

/** A `longrun` command that works from any folder. */
export function longrunCommand(words: string, root: string): string {
  return `agentctl longrun ${words} --project ${shellWord(root)}`;
}
