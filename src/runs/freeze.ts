import { chooseWorker } from '../config/choose-worker.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import {
  type Contract,
  DEFAULT_TIMEOUT_SECONDS,
  LONGEST_TIMEOUT_SECONDS,
  repeatableChecks,
} from '../contract/contract.ts';
import { resolveHoldouts } from '../contract/holdout.ts';
import { readContract } from '../contract/parse.ts';
import { respellContractPaths } from '../contract/respell-paths.ts';
import { configFoldersOf, locate } from '../git/locate.ts';
import { type Overrides, type RunPlan, usersWorkspace } from '../job/plan.ts';
import { projectOf } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { refuseHomeInside } from '../system/home.ts';
import { newId } from '../system/id.ts';
import { isFolder, realPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { inSandboxIfAsked } from './sandbox.ts';
import { newContractWarning } from './settings/new-contracts.ts';
import { inWorktreeIfAsked, outsideOwnWorktree } from './worktree/choose.ts';

/** A run's plan and its contract as they were read. Later edits to the files change neither. */
export interface FrozenRun {
  plan: RunPlan;
  contractBytes: Uint8Array;
}

interface FreezeOptions {
  /** A flow that runs for hours passes the one that it began with, since its workers can reach the file. */
  config?: Config | undefined;
  /** In place of the current directory. */
  folder?: string;
}

/** Reads the contract and the configuration, once. Starts nothing and writes nothing. */
export function freezeRun(file: string, overrides: Overrides = {}, options: FreezeOptions = {}): FrozenRun {
  const { config: given, folder = process.cwd() } = options;
  const { contract: written, bytes } = readContract(file);
  const contract = withOverrides(written, overrides);
  refuseRedWithoutChecks(contract);
  const chosen = chooseWorkspace(contract, overrides, folder);
  const project = projectOf(chosen);
  const task = { projectKey: project.key, phaseId: contract.phaseId, taskId: contract.taskId };
  const workspace = outsideOwnWorktree(chosen, task);
  const { tree } = locate(workspace);
  const { config, warnings } = given ? { config: given, warnings: [] } : loadConfig(configFoldersOf(workspace));
  const fitted = resolveHoldouts(respellContractPaths(contract, workspace), workspace);

  const plan: RunPlan = {
    runId: newId(),
    contract: fitted,
    config,
    overrides: { ...overrides, workspace: overrides.workspace && workspace },
    worker: chooseWorker(config, {
      worker: overrides.worker ?? contract.worker,
      model: overrides.model ?? contract.model,
    }),
    workspace,
    tree,
    project,
    timeoutSeconds: checkTimeout(overrides.timeoutSeconds) ?? contract.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    sessionId: contract.sessionId,
    purpose: 'work',
    takeover: null,
    flow: null,
    recheck: null,
    warnings: [...fitted.warnings, ...newContractWarning(contract.path), ...warnings],
  };
  return { plan: inWorktreeIfAsked(inSandboxIfAsked(plan)), contractBytes: bytes };
}

/** Separate from `freezeRun`, because it has to start git. */
export async function checkDiffBase(plan: RunPlan): Promise<void> {
  const { contract } = plan;
  if (contract.diffBase === null) return;

  const { resolveDiffBase } = await import('../verdict/changes.ts');
  await resolveDiffBase(usersWorkspace(plan), contract.diffBase, plan);
}

function withOverrides(contract: Contract, { taskType, sessionId, sessionReason }: Overrides): Contract {
  if (taskType !== undefined && taskType.toLowerCase() !== contract.taskType) {
    const message = `The task type "${oneLine(taskType)}" contradicts the contract, which is ${contract.taskType}.`;
    throw usageError('TASK_TYPE_MISMATCH', message, 'Leave it out, or correct `task_type` in the contract.');
  }
  // It goes on a command line, where it must not read as a flag.
  if (sessionId?.startsWith('-')) {
    const hint = 'Pass the `sessionId` of an earlier result.';
    throw usageError('USAGE', `"${oneLine(sessionId)}" is not a session id.`, hint);
  }

  return {
    ...contract,
    sessionId: sessionId || contract.sessionId,
    sessionReason: sessionReason || contract.sessionReason,
  };
}

function refuseRedWithoutChecks({ expectRed, checks, path }: Contract): void {
  if (!expectRed || repeatableChecks(checks).length > 0) return;
  const hint = 'Add one under `verify`, without `once` or `holdout`.';
  throw usageError('CONTRACT_INVALID', `${path} has \`expect_red\`, but no check that could fail.`, hint);
}

function chooseWorkspace(contract: Contract, overrides: Overrides, folder: string): string {
  const workspace = realPath(overrides.workspace ?? contract.workspace ?? locate(folder).tree);

  if (!isFolder(workspace)) {
    const setting = overrides.workspace === undefined ? `\`workspace\` in ${contract.path}` : '--workspace';
    const hint = `Correct ${setting}, or create the folder.`;
    throw usageError('WORKSPACE_NOT_FOUND', `The workspace ${workspace} is not a folder.`, hint);
  }
  refuseHomeInside(workspace);
  return workspace;
}

function checkTimeout(seconds: number | undefined): number | undefined {
  if (seconds === undefined || (seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS)) return seconds;

  const message = `The timeout must be above 0 and at most ${LONGEST_TIMEOUT_SECONDS} seconds, not ${seconds}.`;
  throw usageError('USAGE', message, 'Choose a shorter one, or split the task into several contracts.');
}
