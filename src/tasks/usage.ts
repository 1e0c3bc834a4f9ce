import { fullTaskName } from '../attempts/history.ts';
import { type RunUsage, usageSince } from '../ledger/run-search.ts';
import { allRuns, isLive, type RunRecord, runsOfProject } from '../ledger/runs.ts';
import { projectOf } from '../project/identity.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { groupBy, sumBy } from '../system/collections.ts';
import { addUsage } from '../workers/usage.ts';
import { NO_WORKER, type TokenUsage, UNKNOWN_USAGE } from '../workers/worker.ts';

export interface UsageRequest {
  /** A local day, as `yyyy-mm-dd`. */
  since?: string | undefined;
  allProjects?: boolean | undefined;
}

export interface Usage {
  total: Spending;
  byTask: (Spending & { task: string; title: string })[];
  byWorker: (Spending & { worker: string })[];
  byDay: (Spending & { day: string })[];
}

/** What the sealed runs have used. Groups are in the order of their first run. */
export async function totalUsage(folder: string, { since = '', allProjects }: UsageRequest = {}): Promise<Usage> {
  await recoverAbandonedRuns();
  const known = allProjects ? allRuns() : runsOfProject(projectOf(folder).key).reverse();
  const runs = known.filter((run) => !isLive(run) && dayOf(run) >= since);

  const taskOf = (run: RunRecord) => ({ task: fullTaskName(run), title: run.title });

  return {
    total: spendingOf(runs),
    byTask: grouped(runs, taskOf, (run) => run.taskRef),
    byWorker: grouped(runs, ({ worker }) => ({ worker })),
    byDay: grouped(runs, (run) => ({ day: dayOf(run) })),
  };
}

export interface DailyUsage {
  /** Every local day of the period, oldest first, also those without a run. */
  days: string[];
  total: Spending;
  byWorker: Usage['byWorker'];
  byDayAndWorker: (Spending & { day: string; worker: string })[];
}

/** What the sealed runs of every project have used in the last `count` days, today included. */
export function dailyUsage(count: number): DailyUsage {
  const today = new Date();
  const midnight = (daysAgo: number) => new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo);
  const days = Array.from({ length: count }, (_, index) => localDay(midnight(count - 1 - index)));
  const isInPeriod = new Set(days);
  const runs = usageSince(midnight(count - 1).toISOString())
    .map((run) => ({ ...run, day: dayOf(run) }))
    .filter(({ day }) => isInPeriod.has(day));

  return {
    days,
    total: spendingOf(runs),
    byWorker: grouped(runs, ({ worker }) => ({ worker })),
    byDayAndWorker: grouped(runs, ({ day, worker }) => ({ day, worker })),
  };
}

function grouped<Run extends RunUsage, Label>(
  runs: Run[],
  labelOf: (first: Run) => Label,
  keyOf: (run: Run) => unknown = (run) => JSON.stringify(labelOf(run)),
): (Spending & Label)[] {
  return [...groupBy(runs, keyOf).values()].flatMap((group) =>
    group[0] ? { ...labelOf(group[0]), ...spendingOf(group) } : [],
  );
}

function dayOf({ startedAt, createdAt }: RunUsage): string {
  return localDay(new Date(startedAt ?? createdAt));
}

function localDay(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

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
