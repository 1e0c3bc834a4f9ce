import { isLive, liveRuns, type RunRecord } from '../ledger/runs.ts';
import { hasLiveProcess } from './locks.ts';
import { runsBeingApplied } from './worktree/applied.ts';

/** Seals the run if its runner has died, and returns its current record. Everything that shows a run calls this first. */
export async function recoverIfAbandoned(run: RunRecord): Promise<RunRecord> {
  if (!isLive(run) || hasLiveProcess(run.id)) return run;

  const { recover } = await import('./recover.ts');
  return recover(run);
}

export async function recoverAbandonedRuns(): Promise<void> {
  for (const run of liveRuns()) await recoverIfAbandoned(run);
  for (const runId of runsBeingApplied()) (await import('./worktree/apply.ts')).finishApplying(runId);
}
