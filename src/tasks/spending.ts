import type { RunUsage } from '../ledger/run-search.ts';
import { sumBy } from '../system/collections.ts';
import { addUsage } from '../workers/usage.ts';
import { NO_WORKER, type TokenUsage, UNKNOWN_USAGE } from '../workers/worker.ts';

/** A total over runs. What is unknown is not counted as nothing: the totals are then lower bounds. */
export interface Spending {
  tokenUsage: TokenUsage;
  runs: number;
  runsWithUnknownTokens: number;
  runsWithUnknownCost: number;
  durationMs: number;
}

export function spendingOf(runs: readonly RunUsage[]): Spending {
  const ended = runs.filter(({ finishedAt }) => finishedAt !== null);
  const byModels = ended.filter(
    ({ worker, errorCode, startedAt }) =>
      worker !== NO_WORKER && errorCode !== 'WORKER_NOT_FOUND' && startedAt !== null,
  );
  const usages = byModels.map(({ tokenUsage }) => tokenUsage ?? UNKNOWN_USAGE);
  const durationOf = ({ startedAt, finishedAt }: RunUsage) =>
    startedAt && finishedAt ? Date.parse(finishedAt) - Date.parse(startedAt) : 0;

  return {
    tokenUsage: usages.reduce(addUsage, UNKNOWN_USAGE),
    runs: ended.length,
    runsWithUnknownTokens: usages.filter(({ total }) => total === null).length,
    runsWithUnknownCost: usages.filter(({ costUsd }) => costUsd === null).length,
    durationMs: sumBy(ended, durationOf),
  };
}
