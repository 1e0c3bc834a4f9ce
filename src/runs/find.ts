import { AsyncLocalStorage } from 'node:async_hooks';
import fs from 'node:fs';
import path from 'node:path';
import { fullTaskName, loadHistory } from '../attempts/history.ts';
import { isContractPath } from '../contract/names.ts';
import { artifactBeside, contractOfArtifact } from '../evidence/artifacts.ts';
import { unverifiedResultFields } from '../evidence/verification.ts';
import { fingerprintOfProject, hasSameFileTimes } from '../git/fingerprint.ts';
import { locate } from '../git/locate.ts';
import { artifactsOf, recordArtifacts } from '../ledger/artifacts.ts';
import { transaction } from '../ledger/database.ts';
import {
  findRunById,
  type RunRecord,
  recordContractMove,
  runsOfContract,
  runsOfTask,
  runsWithPrefix,
} from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { isFolderOf, projectOf } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { inRealFolder, isFolder, isWithin } from '../system/paths.ts';
import { originOf } from '../system/worktree-folders.ts';
import { recoverIfAbandoned } from './abandoned.ts';
import { suggestTask, taskWithName, undecidedRacers } from './find-task.ts';
import type { RunChoice } from './run-of-task.ts';

export type RunOrTask = { run: RunRecord; task?: undefined } | { run?: undefined; task: TaskRecord };

const taskFolder = new AsyncLocalStorage<string>();

/**
 * The run that a user means by an id, a unique prefix, the path of its contract or of a sealed file, or the name of a
 * task of the current folder's project. A task stands for its latest run, unless `choose` picks another.
 */
export async function findRun(name: string, choose?: RunChoice): Promise<RunRecord> {
  const { run, task } = await findRunOrTask(name);
  return task === undefined ? run : runOfTask(task, choose);
}

/** Like `findRun`, for a command that does more with a task than with one of its runs. */
export async function findRunOrTask(name: string): Promise<RunOrTask> {
  const projectKey = currentProjectKey();
  const contractPath = contractNamedBy(name);
  const exact = contractPath === undefined ? findRunById(name.trim().toLowerCase()) : latestRunOf(contractPath);
  if (exact !== undefined) return { run: await recoverIfAbandoned(exact) };

  const task = taskHereNamed(name);
  const run = runWithPrefix(name, task);
  if (run !== undefined) return { run: await recoverIfAbandoned(run) };
  if (task !== undefined) return { task };

  if (contractPath === undefined) {
    const suggestion = projectKey === undefined ? '' : suggestTask(projectKey, name);
    const hint = `${suggestion}List the runs with \`agentctl status\`. A task is known only in its project, and a run only under its AGENTCTL_HOME.`;
    throw usageError('RUN_NOT_FOUND', `There is no run "${name}", and no task of that name here.`, hint);
  }
  const hint = 'Start it with `agentctl dispatch`, or check a result from elsewhere with `agentctl verify-hash`.';
  throw usageError('RUN_NOT_FOUND', `${name} has not been dispatched from here.`, hint);
}

export async function runOfTask(task: TaskRecord, choose?: RunChoice): Promise<RunRecord> {
  for (const run of runsOfTask(task.ref)) await recoverIfAbandoned(run);
  const history = loadHistory(task.ref);
  const run = choose?.(history) ?? history.runs.at(-1);
  if (run !== undefined) return run;

  const hint = 'Wait for its first run, or repeat the command that began it.';
  throw usageError('RUN_NOT_FOUND', `The task ${history.name} has had no run yet.`, hint);
}

/** Within `work`, names are those of the tasks around `folder`. For a server, which cannot change its folder for each request. */
export function withTasksOf<Value>(folder: string, work: () => Value): Value {
  return taskFolder.run(folder, work);
}

export function taskHereNamed(name: string): TaskRecord | undefined {
  const projectKey = currentProjectKey();
  return projectKey === undefined ? undefined : taskWithName(projectKey, name);
}

export function racersHereNamed(name: string): TaskRecord[] {
  const projectKey = currentProjectKey();
  return projectKey === undefined ? [] : undecidedRacers(projectKey, name);
}

/** Also records a move of the project. Undefined in a folder that has been deleted, where a run's id still works. */
const currentProjectKey = () => ifPresent(() => projectOf(taskFolder.getStore() ?? process.cwd()).key);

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

/** `namesake` is the task whose name the prefix is, if there is one. */
function runWithPrefix(prefix: string, namesake: TaskRecord | undefined): RunRecord | undefined {
  const runs = prefix.trim() === '' ? [] : runsWithPrefix(prefix.trim().toLowerCase());
  const [run, ...others] = runs;
  if (run === undefined || (namesake !== undefined && others.length > 0)) return undefined;
  if (namesake !== undefined && namesake.ref !== run.taskRef) throw nameIsAlsoAnId(namesake, 'run', run.id);
  if (others.length === 0) return run;

  const message = `Several runs start with "${prefix}", such as ${runs.map(({ id }) => id).join(', ')}.`;
  throw usageError('RUN_AMBIGUOUS', message, 'Type more of the id.');
}

/** A task such as `add` or `cafe` can be spelled like the start of an id. Neither meaning is guessed. */
export function nameIsAlsoAnId(task: TaskRecord, kind: 'run' | 'undo', id: string) {
  const message = `"${task.taskId}" is the name of a task, and also the start of the ${kind} ${id}.`;
  return usageError('RUN_AMBIGUOUS', message, `Type ${fullTaskName(task)} for the task, or ${id} for the ${kind}.`);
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
