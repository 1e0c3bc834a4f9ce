import type { RunRecord } from '../ledger/runs.ts';
import { isFolderOf } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { isFolder } from '../system/paths.ts';

/** Throws unless the folder where a run worked is still there, and still its project's. */
export function requireWorkspace({ id, workspace, projectKey }: RunRecord): void {
  if (isFolderOf(projectKey, workspace)) return;

  throw usageError(
    'WORKSPACE_NOT_FOUND',
    `The workspace of run ${id}, ${workspace}, ${isFolder(workspace) ? 'holds another project now' : 'is gone'}.`,
    'If the project has moved, repeat the command in its new folder. Otherwise put the folder back, or close the task.',
  );
}
