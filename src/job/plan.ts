import type { Config } from '../config/config.ts';
import type { Check, Contract, ScopePatterns } from '../contract/contract.ts';
import type { Allowance } from '../evidence/result.ts';
import type { SandboxRules } from '../sandbox/settings.ts';
import type { Warning } from '../system/errors.ts';
import type { Worker } from '../workers/worker.ts';

/** What a dispatch may set over the contract. */
export interface Overrides {
  worker?: string | undefined;
  model?: string | undefined;
  workspace?: string | undefined;
  /** Whether the task runs in a worktree of its own. */
  worktree?: boolean | undefined;
  /** Whether the worker and the checks are confined to their checkout. */
  sandbox?: boolean | undefined;
  timeoutSeconds?: number | undefined;
  sessionId?: string | undefined;
  sessionReason?: string | undefined;
  /** Overrides nothing: the dispatch is refused unless this is the contract's type. */
  taskType?: string | undefined;
}

/**
 * The worker may write these fields of the item in `list` whose `key` is `id`. What it writes is read as part of its
 * answer, and the file is then put back.
 */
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

/** What a flow adds to the plan of each of its runs. */
export interface FlowSettings {
  stateFiles?: StateFiles;
  /** The flow checked, when it took the task on, that this is no exhausted task under a new name. */
  isVetted?: true;
  /** For a review: the run whose proof it is shown, in place of the task's latest. */
  provedRun?: string;
  /** The commit that the proof takes for the old code, in place of the task's first snapshot. */
  proofBase?: string;
  /** A run of the checks alone, in a task that has no work yet, serves as the baseline of the work that follows. */
  isBaseline?: true;
  /** `pipeline.copy` and `pipeline.setup` prepared the workspace. The flow takes away ignored files that a worker adds. */
  isPipelineWorktree?: true;
  /** The user's work tree, of which the flow has made a worktree. It leaves `copy`, `setup` and missing packages to its runs. */
  worktreeOf?: string;
  /** Each check has passed in another worktree, so one that cannot start in this one is not the work's fault. */
  checksPassedWork?: true;
  /** Those of the contract's checks that prepare the workspace. In the sandbox, they keep the network. */
  setup?: Check[];
  /** Further variables for the worker and the checks. */
  env?: Record<string, string>;
  /** Those of the contract's checks that are the whole project's, which later runs of the flow must keep. */
  projectChecks: Check[];
  /** For a flow that delivers only a report, and closes its task: the command that starts it afresh. */
  command?: string;
  /** In place of the configuration's. */
  guards: Config['guards'];
}

/** Why `accept` runs a run's checks again. */
export interface BeforeAccepting {
  runId: string;
  changedFiles: string[];
  /** It checks a worktree's change together with the user's workspace as it is now, in a worktree of its own. */
  isCombined?: true;
}

export interface Recheck {
  /** The run whose contract it goes by. */
  runId: string;
  allowances: Allowance[];
  beforeAccepting?: BeforeAccepting | undefined;
  /** The person who has mended the code by hand. No worker's answer counts, and the lead's rules do not apply. */
  editedBy?: string | undefined;
}

/** Why a run was made: a worker's attempt, a lead agent's edits in a takeover, or the checks of an earlier run again. */
export type RunPurpose = 'work' | 'lead' | 'recheck';

/** Everything that decides how a run goes, frozen when it is dispatched. Plain data: it survives JSON. */
export interface RunPlan {
  runId: string;
  contract: Contract;
  config: Config;
  overrides: Overrides;
  worker: Worker;
  workspace: string;
  /** The working tree around the workspace: what the run queues for. */
  tree: string;
  /** Set if the workspace is the task's own worktree: the user's workspace, and the working tree around that. */
  origin?: { workspace: string; tree: string };
  /** Set if the worker and the checks run in the sandbox. */
  sandbox?: SandboxRules;
  project: { key: string; root: string };
  timeoutSeconds: number;
  /** The conversation to resume. */
  sessionId: string | null;
  purpose: RunPurpose;
  /** In a takeover: the task's original scope, within which the lead may edit. */
  takeover: ScopePatterns | null;
  /** Set by a flow that decides on the task's runs itself, in place of a lead. */
  flow: FlowSettings | null;
  recheck: Recheck | null;
  warnings: Warning[];
}

export type WorktreePlan = RunPlan & Required<Pick<RunPlan, 'origin'>>;

export const hasOwnWorktree = (plan: RunPlan): plan is WorktreePlan => plan.origin !== undefined;

/** The workspace that the user dispatched to. It exists before the task's worktree does, and holds the sealed files. */
export const usersWorkspace = ({ origin, workspace }: Pick<RunPlan, 'origin' | 'workspace'>): string =>
  origin?.workspace ?? workspace;

/** The user's work tree, if the run happens in a worktree of it. */
export const usersTree = ({ origin, flow }: RunPlan): string | undefined => origin?.tree ?? flow?.worktreeOf;

export const isCombinedCheck = ({ recheck }: RunPlan): boolean => recheck?.beforeAccepting?.isCombined === true;

export const isProofOn = ({ contract, config }: Pick<RunPlan, 'contract' | 'config'>): boolean =>
  contract.proof ?? config.proof;
