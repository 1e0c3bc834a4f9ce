import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { NOTEBOOK } from '../../notebook/format.ts';
import { usageError } from '../../system/errors.ts';
import { isFolder, realPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';

/** The folder named, else the nearest one with a notebook, else the root of the working tree. */
export function findLongrunRoot(project: string | undefined): string {
  if (project !== undefined) {
    if (isFolder(project)) return realPath(project);
    throw usageError('USAGE', `--project ${project} is not a folder.`, 'Check the path.');
  }

  const { tree } = locate(process.cwd());
  let folder = realPath(process.cwd());
  while (folder !== tree && !isFolder(path.join(folder, NOTEBOOK))) folder = path.dirname(folder);
  return folder;
}

/** A `longrun` command that works from any folder. */
export function longrunCommand(words: string, root: string): string {
  return `agentctl longrun ${words} --project ${shellWord(root)}`;
}
