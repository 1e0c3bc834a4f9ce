import fs from 'node:fs';
import path from 'node:path';
import { defaultConfig } from '../config/defaults.ts';
import type { Config } from '../config/schema.ts';
import type { Check, Contract, ScopePatterns } from '../contract/contract.ts';
import type { Allowance } from '../evidence/result.ts';
import type { Project } from '../ledger/projects.ts';
import type { Purpose } from '../ledger/runs.ts';
import type { TaskName } from '../ledger/tasks.ts';
import type { Notice } from '../system/errors.ts';
import { writeAtomically } from '../system/files.ts';
import { homePath } from '../system/home.ts';
import { LONGEST_NAME_BYTES } from '../system/paths.ts';
import type { Worker } from '../workers/worker.ts';

/** What a dispatch may set over the contract. */
export interface Overrides {
  worker?: string | undefined;
  model?: string | undefined;
  workspace?: string | undefined;
  timeoutSeconds?: number | undefined;
  sessionId?: string | undefined;
  sessionReason?: string | undefined;
  /** Overrides nothing: the dispatch is refused unless this is the contract's type. */
  taskType?: string | undefined;
}

/** The worker may write these fields of the item in `list` whose `key` is `id`. They are read, and all is put back. */
export interface StateEntry {
  file: string;
  list: string;
  key: string;
  id: string;
  fields: string[];
}

/** Files that a flow keeps in the workspace. They are outside the scope, under a rule of their own. */
export type StateFiles = {
  patterns: string[];
  /** Watched even where git ignores them. */
  pinned: string[];
} & (
  | { entry: StateEntry }
  /** The worker keeps a long run's notebook, which must stay valid and about this objective. */
  | { notebook: { objective: string } }
);

export interface FlowTerms {
  stateFiles?: StateFiles;
  /** The flow held the task's own contract against the rule on forgery when it took it on. */
  isVetted?: true;
  /** The flow has its own way to stop when a run has wiped uncommitted work. */
  stopsOnLostWork?: true;
  /** Further variables for the worker and the checks. */
  env?: Record<string, string>;
  /** Those of the contract's checks that are the whole project's, which later runs of the flow must keep. */
  projectChecks: Check[];
  /** In place of the configuration's. */
  guards: Config['guards'];
}

/** Why `accept` runs a run's checks again. */
export interface BeforeAccepting {
  runId: string;
  changedFiles: string[];
}

/** Everything that decides how a run goes, frozen when it is dispatched. Plain data: it survives JSON. */
export interface RunPlan {
  runId: string;
  contract: Contract;
  config: Config;
  overrides: Overrides;
  worker: Worker;
  workspace: string;
  /** The work tree around the workspace: what the run queues for. */
  tree: string;
  project: Project;
  timeoutSeconds: number;
  /** The conversation to resume. */
  sessionId: string | null;
  purpose: Purpose;
  /** In a takeover: the task's original scope, within which the lead may edit. */
  takeover: ScopePatterns | null;
  /** Set by a flow that does its own bookkeeping, and so takes the lead's place. */
  flow: FlowTerms | null;
  recheck: { runId: string; allowances: Allowance[]; beforeAccepting?: BeforeAccepting | undefined } | null;
  warnings: Notice[];
}

export function taskNameOf({ project, contract }: RunPlan): TaskName {
  return { projectKey: project.key, phaseId: contract.phaseId, taskId: contract.taskId };
}

/** A run's own folder in the home. */
export function runPath(runId: string, ...parts: string[]): string {
  return homePath('runs', runId, ...parts);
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

/** A plan that an earlier version stored lacks the settings that have been added since. */
export function loadPlan(runId: string): RunPlan {
  const stored: RunPlan = JSON.parse(fs.readFileSync(runPath(runId, 'plan.json'), 'utf8'));
  return { ...stored, config: { ...defaultConfig(), ...stored.config } };
}

export function frozenContractOf({ runId, contract }: RunPlan): Buffer {
  return fs.readFileSync(homeCopyOf(runId, contract.path));
}
