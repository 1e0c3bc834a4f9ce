import fs from 'node:fs';
import type { RunPlan } from '../runs/plan.ts';
import { type Notice, noticesFrom } from '../system/errors.ts';
import { homePath } from '../system/home.ts';
import { packagePath } from '../system/package.ts';
import { runsHooks } from '../workers/agents/hook-flags.ts';
import { type HookSettings, hookSettings } from '../workers/hook-settings.ts';
import { hookFile } from './hook-files.ts';
import type { Job } from './job.ts';

/** The hooks to activate for this run alone, if it is to have any. */
export function hooksFor({ config, worker, runId }: RunPlan): HookSettings | undefined {
  if (!config.guards.worker || !runsHooks(worker)) return undefined;

  const agentctl = [process.execPath, packagePath('bin', 'agentctl.js')];
  return hookSettings(worker.kind === 'codex' ? 'codex' : 'claude', agentctl, homePath(), runId);
}

/** An agent can skip hooks without a word, so what counts is whether one was called. */
export function inactiveHooksWarning({ plan: { config, worker }, folder }: Job, hasFailed: boolean): Notice[] {
  if (!config.guards.worker || fs.existsSync(hookFile(folder, 'activated'))) return [];

  const cause = runsHooks(worker)
    ? !hasFailed && `${worker.name} never called agentctl's hooks: its settings or its version may rule them out`
    : `agentctl cannot activate its hooks in ${worker.name}, only in codex, and in claude without --bare or --settings`;
  return noticesFrom({ HOOKS_INACTIVE: cause && `${cause}. The snapshot and the checks judged the run as always.` });
}
