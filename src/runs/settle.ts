import { isLive, liveRuns, type RunRecord } from '../ledger/runs.ts';
import { isAttended } from './liveness.ts';

/** The run as it really stands: one whose runner has died is sealed first. Everything that shows a run asks this. */
export async function settle(run: RunRecord): Promise<RunRecord> {
  if (!isLive(run) || isAttended(run.id)) return run;

  const { recover } = await import('./recover.ts');
  return recover(run);
}

export async function settleAll(): Promise<void> {
  for (const run of liveRuns()) await settle(run);
}
