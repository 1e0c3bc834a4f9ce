import { countRuns, type RunFilter, searchRuns, workersOnRecord } from '../ledger/run-search.ts';
import type { RunRecord } from '../ledger/runs.ts';
import type { TokenUsage } from '../workers/worker.ts';
import { settleAll } from './settle.ts';
import { type RunSummary, summarize } from './status.ts';

export interface ListedRun extends RunSummary {
  projectKey: string;
  taskRef: number;
  tokenUsage: TokenUsage | null;
}

export interface RunsPage {
  runs: ListedRun[];
  total: number;
  page: number;
  pages: number;
  /** Of all runs, whatever the filter. */
  workers: string[];
}

const PAGE_SIZE = 50;

/** One page of the runs of every project, newest first. A page past the end gives the last. */
export async function pageOfRuns(filter: RunFilter, asked: number): Promise<RunsPage> {
  await settleAll();
  const total = countRuns(filter);
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const page = Math.min(asked, pages);

  const runs = searchRuns(filter, PAGE_SIZE, (page - 1) * PAGE_SIZE).map(listRun);
  return { runs, total, page, pages, workers: workersOnRecord() };
}

export function listRun(run: RunRecord): ListedRun {
  return { ...summarize(run), projectKey: run.projectKey, taskRef: run.taskRef, tokenUsage: run.tokenUsage };
}
