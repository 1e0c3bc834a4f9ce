import type { SandboxRules } from '../sandbox/settings.ts';
import type { ChannelSettings } from './notify.ts';
import type { GuardSettings, PhasesSettings, PipelineSettings, WorkerSettings } from './sections.ts';
import type { UnacceptedEdit } from './worker-edits.ts';

/* Every hook loads this file, so it imports only types: zod would slow each tool call down. */

export const CONFIG_FILE = 'agentctl.config.json';

/** The loaded configuration: plain data, with the defaults filled in. The schemas describe each key. */
export interface Config {
  /** In lower case, as the names in `workers` are. */
  defaultWorker: string;
  workers: Record<string, WorkerSettings>;
  /** With forward slashes. A relative path starts at the project root. */
  contractsDir: string;
  maxAttempts: number;
  graceSeconds: number;
  idleSeconds: number | null;
  checkTimeoutSeconds: number;
  maxWaitSeconds: number;
  fallback: string[];
  /** The user's own, which add to `DEFAULT_TEST_PATTERNS`. */
  testPatterns: string[];
  protected: string[];
  ignore: string[];
  proof: boolean;
  knownFailures: string[];
  /** The project's checks, for commands that have no contract. */
  verify: string[];
  worktree: boolean;
  /** What a worktree gets besides the project's files, and how it is prepared. Both are from the work tree's root. */
  copy: string[];
  setup: string[];
  /** How many of a project's tasks may work in their worktrees at once. */
  concurrency: number;
  maxSpareMegabytes: number;
  /** Absent if no file says. Only a `false` takes work that began in the sandbox out of it. */
  sandbox?: boolean;
  /** Absent if no file has any. They also hold for a run that only its contract or a flag puts in the sandbox. */
  sandboxRules?: SandboxRules;
  /** A template for the subject of a task's commit. Null follows the repository's log. */
  commitMessage: string | null;
  /** Holds secrets, and so is empty in JSON. */
  notify: ChannelSettings[];
  /** `relatedTests` is null when the user has not set it. It is then off, unless a flow has a default of its own. */
  guards: GuardSettings;
  pipeline: PipelineSettings;
  phases: PhasesSettings;
  /** The files that were changed during a run, and whose changes are therefore left out. Absent if there are none. */
  notAccepted?: UnacceptedEdit[];
}

export function defaultConfig(): Config {
  return {
    defaultWorker: 'agy',
    workers: {},
    contractsDir: 'docs/software-engineering-agent/agent_prompt',
    maxAttempts: 3,
    graceSeconds: 15,
    idleSeconds: null,
    checkTimeoutSeconds: 900,
    maxWaitSeconds: 6 * 60 * 60,
    fallback: [],
    testPatterns: [],
    protected: [],
    ignore: [],
    proof: true,
    knownFailures: [],
    verify: [],
    worktree: false,
    copy: [],
    setup: [],
    concurrency: 8,
    maxSpareMegabytes: 4096,
    commitMessage: null,
    notify: [],
    guards: { worker: false, lead: false, relatedTests: null, stopRetries: 2 },
    pipeline: {
      concurrency: 2,
      copy: [],
      setup: [],
      verify: [],
      qa: false,
      reviewer: null,
      merger: null,
      planner: null,
      critic: null,
      approval: 'human',
      escalations: 'human',
      land: 'merge',
      squash: false,
      base: null,
      gitTimeoutSeconds: 120,
    },
    phases: { validate: null, reading: [], commitTimeoutSeconds: 120 },
  };
}
