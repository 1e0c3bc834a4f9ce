import { allRuns, isLive, type RunRecord, runsOfProject } from '../ledger/runs.ts';
import { settleAll } from '../runs/settle.ts';
import { locate } from '../workspace/locate.ts';
import { nameOf } from './history.ts';
import { type Spending, spendingOf } from './spending.ts';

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
  await settleAll();
  const known = allProjects ? allRuns() : runsOfProject(locate(folder).project.key).reverse();
  const runs = known.filter((run) => !isLive(run) && dayOf(run) >= since);

  return {
    total: spendingOf(runs),
    byTask: grouped(
      runs,
      (run) => run.taskRef,
      (run) => ({ task: nameOf(run), title: run.title }),
    ),
    byWorker: grouped(
      runs,
      (run) => run.worker,
      ({ worker }) => ({ worker }),
    ),
    byDay: grouped(runs, dayOf, (run) => ({ day: dayOf(run) })),
  };
}

function grouped<Label>(
  runs: RunRecord[],
  keyOf: (run: RunRecord) => unknown,
  labelOf: (first: RunRecord) => Label,
): (Spending & Label)[] {
  const groups = new Map<unknown, { label: Label; members: RunRecord[] }>();

  for (const run of runs) {
    const group = groups.get(keyOf(run)) ?? { label: labelOf(run), members: [] };
    group.members.push(run);
    groups.set(keyOf(run), group);
  }
  return [...groups.values()].map(({ label, members }) => ({ ...label, ...spendingOf(members) }));
}

function dayOf({ startedAt, createdAt }: RunRecord): string {
  const time = new Date(startedAt ?? createdAt);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
