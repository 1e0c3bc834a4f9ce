import type { Config } from '../../config/schema.ts';
import { usageError } from '../../system/errors.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import { workerNamed } from '../runtime/workers.ts';

/** The worker that starts nothing finds no fault, and uses no attempt: it would pass every review, and never give up. */
export function requireAgent(config: Config, worker: string | null): void {
  if (workerNamed(config, worker).kind !== NO_WORKER) return;

  throw usageError(
    'USAGE',
    `The worker "${NO_WORKER}" starts no agent, so it can neither work on a task nor review one.`,
    'Name an agent in the contract, or in `defaultWorker`.',
  );
}
