import type { HookContext } from '../../job/hook-files.ts';
import type { SealedFiles } from '../../job/job.ts';
import type { RunPlan } from '../../job/plan.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

/** A run whose worker is at work. What is costly to read is a function, since most tool calls do not need it. */
export interface GuardedRun extends HookContext {
  plan: RunPlan;
  folder: string;
  /** agentctl's home, with links resolved, which the worker may not touch. */
  home: string;
  env: NodeJS.ProcessEnv;
  /** The workspace as the run found it. */
  baseline(): Snapshot;
  sealedFiles(): Promise<SealedFiles>;
  secrets(): Promise<string[]>;
}
