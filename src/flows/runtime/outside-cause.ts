import type { Result } from '../../evidence/result.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { AgentctlError } from '../../system/errors.ts';

/** Whether a run ended for a reason that no further attempt can cure, such as a login. A crash is the worker's own. */
export function hasOutsideCause({ status, workerError }: Pick<Result, 'status' | 'workerError'>): boolean {
  return status === 'ERROR' && workerError?.code !== 'WORKER_CRASHED';
}

/** Ends a flow with the run's own error and exit code, if it has an error. */
export function throwErrorOf(result: Result, hint: string): void {
  const { workerError: error } = result;
  if (error !== null) throw new AgentctlError(exitCodeOf(result), error.code, error.message, hint);
}
