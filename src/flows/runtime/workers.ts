import { chooseWorker } from '../../config/choose-worker.ts';
import { settingHint } from '../../config/hint.ts';
import type { Config } from '../../config/schema.ts';
import { machineError } from '../../system/errors.ts';
import { missingWorker } from '../../workers/installed.ts';
import type { Worker } from '../../workers/worker.ts';

/** As it is configured, with its own model. With no name, the default worker. */
export function workerNamed(config: Config, name: string | null | undefined): Worker {
  return chooseWorker(config, { worker: name ?? null, model: null });
}

/** For a worker whose turn comes late, such as a reviewer: to find it missing then would waste the work before it. */
export function requireInstalled(config: Config, worker: Worker, workspace: string): void {
  const missing = missingWorker(worker, workspace);
  if (missing !== null) throw machineError(missing.code, missing.message, settingHint(config, missing.hint ?? ''));
}
