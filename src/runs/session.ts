import { readObservations } from '../execution/observations.ts';
import { runsOfSession } from '../ledger/runs.ts';
import { type TokenUsage, UNKNOWN_USAGE } from '../workers/worker.ts';
import { runPath } from './plan.ts';

/* What a run that resumes a conversation needs to know of the runs that had it before. */

export function mirrorOfSession(sessionId: string): string | undefined {
  const [first] = runsOfSession(sessionId);
  return first && readObservations(runPath(first.id)).mirror;
}

/** Some agents report a resumed conversation's whole usage, from which this is taken away. */
export function usageOfSession(sessionId: string): TokenUsage | null {
  const usages = runsOfSession(sessionId)
    .filter(({ purpose }) => purpose !== 'recheck')
    .map((run) => run.tokenUsage ?? UNKNOWN_USAGE);
  if (usages.length === 0) return null;

  const sum = (field: keyof TokenUsage) =>
    usages.reduce<number | null>(
      (total, { [field]: value }) => (total === null || value === null ? null : total + value),
      0,
    );
  return {
    input: sum('input'),
    cachedInput: sum('cachedInput'),
    output: sum('output'),
    total: sum('total'),
    costUsd: sum('costUsd'),
  };
}
