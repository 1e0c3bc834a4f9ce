import fs from 'node:fs';
import path from 'node:path';
import { artifactBeside } from '../evidence/artifacts.ts';
import { fingerprintOfProject, hasSameFileTimes } from '../git/fingerprint.ts';
import { locate } from '../git/locate.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { isFolderOf } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { isFolder, isWithin } from '../system/paths.ts';
import { findRun } from './find.ts';

/** Throws unless the folder where a run worked is still there, and still its project's. */
export function requireWorkspace({ id, workspace, projectKey }: RunRecord): void {
  if (isFolderOf(projectKey, workspace)) return;

  throw usageError(
    'WORKSPACE_NOT_FOUND',
    `The workspace of run ${id}, ${workspace}, ${isFolder(workspace) ? 'holds another project now' : 'is gone'}.`,
    'If the project has moved, repeat the command in its new folder. A clone, or a copy that lost the times of its files, is a new project: put the folder back, or close the task.',
  );
}

/** Somebody who types a run's id in a copy of its project means that copy, and would not expect the original to change. */
export function refuseFromCopy({ id, workspace, projectKey, contractPath }: RunRecord): void {
  const here = locate(process.cwd());
  const original = locate(workspace);
  if (!isFolder(workspace) || isFolderOf(projectKey, here.tree) || isWithin(here.tree, workspace)) return;

  const result = path.relative(original.tree, artifactBeside(contractPath, 'result'));
  const hasResult = isWithin(original.tree, contractPath) && fs.existsSync(path.join(here.tree, result));
  if (!hasResult && !hasSameFileTimes(fingerprintOfProject(here), fingerprintOfProject(original))) return;

  throw usageError(
    'WORKSPACE_NOT_FOUND',
    `Run ${id} worked in ${workspace}, and ${here.tree} is a copy of that project. Nothing was changed.`,
    `To change the original, repeat the command there. To take the work out of this copy: agentctl diff ${id} | git apply --reverse`,
  );
}

/** For commands and MCP tools. A flow makes the same calls from any folder, so they cannot check this themselves. */
export async function refuseNamedRunFromCopy(name: string): Promise<void> {
  refuseFromCopy(await findRun(name));
}
