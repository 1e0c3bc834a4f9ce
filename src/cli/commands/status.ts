import { findRun } from '../../runs/find.ts';
import { listRuns, summarizeRun } from '../../runs/status.ts';
import type { RunInput } from '../define.ts';
import { present, print, printJson, tell } from '../output.ts';
import { runListView, runView } from '../views/runs.ts';

type Input = Partial<RunInput> & { limit?: number; all?: boolean };

const DEFAULT_LIMIT = 50;

export async function run({ run: name, limit = DEFAULT_LIMIT, all, json }: Input): Promise<void> {
  if (name !== undefined) return present(json, summarizeRun(await findRun(name)), runView);

  const found = await listRuns(process.cwd(), all ? undefined : limit + 1);
  const runs = all ? found : found.slice(0, limit);

  if (json) printJson({ runs });
  else if (runs.length > 0) print(runListView(runs));
  else tell('No runs in this project yet. Write a contract with `agentctl new "<title>"`, and dispatch it.');

  if (found.length > runs.length) tell(`These are the latest ${limit}. Use --all for every run.`);
}
