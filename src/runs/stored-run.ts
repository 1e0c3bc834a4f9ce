import fs from 'node:fs';
import path from 'node:path';
import { type Config, defaultConfig } from '../config/config.ts';
import type { Allowance } from '../evidence/result.ts';
import { type Observations, readObservations } from '../job/observations.ts';
import type { RunPlan } from '../job/plan.ts';
import type { RunRecord } from '../ledger/runs.ts';
import type { TaskName } from '../ledger/tasks.ts';
import { writeAtomically } from '../system/files.ts';
import { runPath } from '../system/home.ts';
import { LONGEST_NAME_BYTES } from '../system/paths.ts';
import { shellWord } from '../system/text.ts';

export function taskNameOf({ project, contract }: RunPlan): TaskName {
  return { projectKey: project.key, phaseId: contract.phaseId, taskId: contract.taskId };
}

/** The home's copy of a file that is sealed beside the contract, or of the contract itself. */
export function homeCopyOf(runId: string, file: string): string {
  const name = path.basename(file);
  // A contract's name may fit where its result's, which is longer, does not.
  const fits = Buffer.byteLength(name) <= LONGEST_NAME_BYTES;
  return runPath(runId, 'sealed', fits ? name : `${runId}${path.extname(name)}`);
}

export function savePlan(plan: RunPlan, contractBytes: Uint8Array): void {
  writeAtomically(homeCopyOf(plan.runId, plan.contract.path), contractBytes);
  writeAtomically(runPath(plan.runId, 'plan.json'), JSON.stringify(plan));
}

/** A plan that an earlier version stored lacks the settings that have been added since. It keeps to the rules that it had, so it has no proof. */
export function loadPlan(runId: string): RunPlan {
  const stored: RunPlan = JSON.parse(fs.readFileSync(runPath(runId, 'plan.json'), 'utf8'));
  const defaults: Config = { ...defaultConfig(), proof: false };
  return { ...stored, config: { ...defaults, ...stored.config } };
}

export function frozenContractOf({ runId, contract }: RunPlan): Buffer {
  return fs.readFileSync(homeCopyOf(runId, contract.path));
}

/** The command that dispatches a plan's contract again, in the same way. */
export function repeatCommand({ contract, overrides, recheck, flow }: RunPlan): string {
  if (recheck !== null) return `agentctl recheck ${recheck.runId}`;
  if (flow?.command !== undefined) return flow.command;

  const { worker, model, workspace, worktree, sandbox, timeoutSeconds } = overrides;
  const flags = { '--worker': worker, '--model': model, '--workspace': workspace, '--timeout': timeoutSeconds };
  const words = Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
  if (worktree !== undefined) words.push(worktree ? '--worktree' : '--no-worktree');
  if (sandbox !== undefined) words.push(sandbox ? '--sandbox' : '--no-sandbox');
  return ['agentctl', 'dispatch', contract.path, ...words].map(shellWord).join(' ');
}

/** What a run's execution has recorded so far. */
export function observationsOf(runId: string): Observations {
  return readObservations(runPath(runId));
}

/** The violations that a person allowed by starting this run, which only a recheck can have. */
export function allowancesOf({ id, purpose }: RunRecord): Allowance[] {
  return purpose === 'recheck' ? (loadPlan(id).recheck?.allowances ?? []) : [];
}
