import fs from 'node:fs';
import path from 'node:path';
import { isContractPath } from '../contract/names.ts';
import { artifactBeside, contractOfArtifact } from '../evidence/artifacts.ts';
import { unverifiedResultFields } from '../evidence/verification.ts';
import { fingerprintOfProject, hasSameFileTimes } from '../git/fingerprint.ts';
import { locate } from '../git/locate.ts';
import { artifactsOf, recordArtifacts } from '../ledger/artifacts.ts';
import { transaction } from '../ledger/database.ts';
import { findRunById, type RunRecord, recordContractMove, runsOfContract, runsWithPrefix } from '../ledger/runs.ts';
import { isFolderOf, projectOf, recordMoveOfCurrentProject } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { inRealFolder, isFolder, isWithin } from '../system/paths.ts';
import { originOf } from '../system/worktree-folders.ts';
import { recoverIfAbandoned } from './abandoned.ts';

/** The run that a user means by an id, a unique prefix, or the path of its contract or of a sealed file. */
export async function findRun(name: string): Promise<RunRecord> {
  recordMoveOfCurrentProject();
  const contractPath = contractNamedBy(name);
  const run = contractPath === undefined ? runWithPrefix(name) : latestRunOf(contractPath);
  if (run !== undefined) return recoverIfAbandoned(run);

  if (contractPath === undefined) {
    const hint = 'List the runs with `agentctl status`. A run started under another AGENTCTL_HOME is only known there.';
    throw usageError('RUN_NOT_FOUND', `There is no run "${name}".`, hint);
  }
  const hint = 'Start it with `agentctl dispatch`, or check a result from elsewhere with `agentctl verify-hash`.';
  throw usageError('RUN_NOT_FOUND', `${name} has not been dispatched from here.`, hint);
}

export function contractNamedBy(name: string): string | undefined {
  const file = isContractPath(name) ? name : contractOfArtifact(name);
  return file && inRealFolder(file);
}

export function latestRunOf(contractPath: string): RunRecord | undefined {
  // The whole project may have moved, or the contract alone.
  projectOf(path.dirname(contractPath));
  followMove(contractPath);
  return runsOfContract(contractPath).findLast(isOfTodaysProject);
}

/** Updates the ledger's paths if this contract and its result have been moved here, as people do to archive them. */
export function followMove(contractPath: string): void {
  const runId = unverifiedResultFields(contractPath)('runId');
  const run = runId === undefined ? undefined : findRunById(runId);
  const isElsewhere = run?.sealedIn === 'contract-folder' && run.contractPath !== contractPath;
  if (!isElsewhere || path.basename(run.contractPath) !== path.basename(contractPath) || !areContractAndResultGone(run))
    return;
  if (projectOf(path.dirname(contractPath)).key !== run.projectKey) return;

  transaction(() => {
    recordContractMove(run.id, contractPath);
    const moved = artifactsOf(run.id).map((file) => ({ ...file, path: artifactBeside(contractPath, file.kind) }));
    recordArtifacts(run.id, moved);
  });
}

/** Moved, deleted, or on another branch: neither the contract nor its result is where the run left them. */
function areContractAndResultGone({ contractPath }: RunRecord): boolean {
  return !fs.existsSync(contractPath) && !fs.existsSync(artifactBeside(contractPath, 'result'));
}

/** A new clone at the path of an old one does not inherit its runs. */
function isOfTodaysProject(run: RunRecord): boolean {
  return !isFolder(run.workspace) || locate(run.workspace).git === null || isFolderOf(run.projectKey, run.workspace);
}

function runWithPrefix(prefix: string): RunRecord | undefined {
  const runs = prefix.trim() === '' ? [] : runsWithPrefix(prefix.trim().toLowerCase());
  if (runs.length <= 1) return runs[0];

  const message = `Several runs start with "${prefix}", such as ${runs.map(({ id }) => id).join(', ')}.`;
  throw usageError('RUN_AMBIGUOUS', message, 'Type more of the id.');
}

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
export function refuseFromCopy({ id, workspace: ranIn, projectKey, contractPath }: RunRecord): void {
  const workspace = originOf(ranIn);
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
