import { isLive, requestCancel } from '../ledger/runs.ts';
import { waitForEnd } from './await.ts';
import { findRun } from './find.ts';
import { refuseIfNested } from './nesting.ts';
import { type RunSummary, summarizeRun } from './status.ts';
import { loadPlan } from './stored-run.ts';

/** How long a cancelled run may take to be sealed, once its worker has had its time to exit. */
const SEALING_SECONDS = 60;

/** Stops a run and waits for it to be sealed. Its edits stay. A run that has already ended is left as it is. */
export async function cancelRun(name: string): Promise<RunSummary> {
  refuseIfNested('cancel a run');
  const run = await findRun(name);
  if (!isLive(run)) return summarizeRun(run);

  requestCancel(run.id);
  return summarizeRun(await waitForEnd(run, { waitSeconds: loadPlan(run.id).config.graceSeconds + SEALING_SECONDS }));
}
