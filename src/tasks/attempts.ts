import type { TaskType } from '../contract/contract.ts';
import type { RunRecord } from '../ledger/runs.ts';

/** A live run holds the attempt that it may use. */
export function attemptsUsed(runs: readonly RunRecord[], type: TaskType): number {
  return runs.filter((run) => run.taskType === type && run.attemptCounted).length;
}
