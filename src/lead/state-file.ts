import path from 'node:path';
import { locate } from '../git/locate.ts';
import { LEAD_FILES, LEAD_FOLDER } from '../snapshot/special-files.ts';
import { isFile, realPath } from '../system/paths.ts';

/* Hooks load this file at the start of every conversation, so it imports nothing heavy. */

export const stateFileIn = (workspace: string): string => path.join(workspace, LEAD_FOLDER, LEAD_FILES.state);

/** The nearest folder of the work tree, from `folder` upwards, that has a state. Else the work tree's root. */
export function stateWorkspaceOf(folder: string): string {
  const { tree } = locate(folder);
  let workspace = realPath(folder);

  while (workspace !== tree && !isFile(stateFileIn(workspace))) workspace = path.dirname(workspace);
  return workspace;
}

/** The absolute path of the lead's state for `folder`, or null if there is none. The file is not read. */
export const statePointer = (folder: string): string | null => statePointerIn(stateWorkspaceOf(folder));

/** Like `statePointer`, without looking above `workspace`. */
export function statePointerIn(workspace: string): string | null {
  return isFile(stateFileIn(workspace)) ? stateFileIn(workspace) : null;
}
