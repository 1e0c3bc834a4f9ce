import { getRun, recordProgress, runsOfTask } from '../ledger/runs.ts';
import { timestamp } from '../system/clock.ts';
import { attemptsUsed } from '../tasks/attempts.ts';
import { jobFor } from './background.ts';
import { execute } from './execution/execute.ts';
import { CANCELLED, describeFault, Journal } from './execution/observations.ts';
import { loadPlan, runPath } from './plan.ts';
import { waitForTurn } from './queue.ts';
import { seal } from './seal.ts';

const CANCEL_POLL_MS = 200;

/** Steps 3 to 10, in the run's own process. */
export async function conduct(runId: string): Promise<void> {
  const plan = loadPlan(runId);
  const journal = new Journal(runPath(runId));

  const cancellation = new AbortController();
  const watch = setInterval(() => getRun(runId).cancelRequested && cancellation.abort(), CANCEL_POLL_MS);

  try {
    await waitForTurn(runId, cancellation.signal);
    if (!cancellation.signal.aborted) {
      begin(runId);
      await execute(jobFor(getRun(runId), plan), journal, {
        cancel: cancellation.signal,
        onStage: (stage) => recordProgress(runId, { stage }),
      });
    }
  } catch (error) {
    console.error(error);
    journal.record({ interruption: describeFault(error) });
  } finally {
    clearInterval(watch);
  }

  if (cancellation.signal.aborted && !journal.observations.isComplete) journal.record({ interruption: CANCELLED });
  seal(getRun(runId), plan, journal.observations);
}

function begin(runId: string): void {
  const run = getRun(runId);
  // A run ahead in the queue may have ended without using the attempt that it held.
  const earlier = runsOfTask(run.taskRef).filter(({ sequence }) => sequence < run.sequence);

  recordProgress(runId, {
    status: 'RUNNING',
    stage: 'snapshot',
    startedAt: timestamp(),
    attempt: attemptsUsed(earlier, run.taskType) + 1,
  });
}
