import { chooseWorker } from '../../config/choose-worker.ts';
import type { Config } from '../../config/config.ts';
import { settingHint } from '../../config/worker-edits.ts';
import { machineError, usageError } from '../../system/errors.ts';
import { whyWorkerCannotStart } from '../../workers/installed.ts';
import { NO_WORKER, type Worker } from '../../workers/worker.ts';

/** As it is configured, with its own model. With no name, the default worker. */
export function workerNamed(config: Config, name: string | null | undefined): Worker {
  return chooseWorker(config, { worker: name ?? null, model: null });
}

/** For a worker that starts late, such as a reviewer. Finding it missing only then would waste the work before it. */
export function requireInstalled(config: Config, worker: Worker, workspace: string): void {
  const missing = whyWorkerCannotStart(worker, workspace);
  if (missing !== null) throw machineError(missing.code, missing.message, settingHint(config, missing.hint ?? ''));
}

/** Like `workerNamed`, where the worker `none` will not do: it would pass every review, and never use an attempt. */
export function agentNamed(config: Config, name: string | null, message: string, hint: string): Worker {
  const worker = workerNamed(config, name);
  if (worker.kind === NO_WORKER) throw usageError('USAGE', message, hint);
  return worker;
}

/** Those of the two that are named. Throws unless they can be started. */
export function reviewerAndLead(
  config: Config,
  workspace: string,
  { reviewer, lead }: Partial<Record<'reviewer' | 'lead', string | undefined>>,
): Worker[] {
  const names = [reviewer, lead].filter((name) => name !== undefined);
  return names.map((name) => {
    const hint = 'Name an agent, or leave the flag out.';
    const worker = agentNamed(config, name, 'The worker none can neither review nor lead.', hint);
    requireInstalled(config, worker, workspace);
    return worker;
  });
}
