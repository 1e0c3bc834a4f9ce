import { execute } from '../execution/execute.ts';
import { CANCELLED, describeFault, Journal, type Observations, readObservations } from '../execution/observations.ts';
import { getRun, isCancelRequested, recordProgress } from '../ledger/runs.ts';
import { timestamp } from '../system/clock.ts';
import { loadHistory } from '../tasks/history.ts';
import { attemptNumber } from '../tasks/rules/standing.ts';
import { jobFor } from './background.ts';
import { giveSignOfLife } from './liveness.ts';
import { loadPlan, runPath } from './plan.ts';
import { waitForTurn } from './queue.ts';
import { seal } from './seal.ts';
import { recordSettingsEdits, watchSettings } from './settings/watch.ts';

const CANCEL_POLL_MS = 250;
const PULSE_MS = 5000;

/** Steps 3 to 10, in the run's own process. */
export async function conduct(runId: string): Promise<void> {
  const plan = loadPlan(runId);
  const journal = new Journal(runPath(runId));

  const cancellation = new AbortController();
  const watch = setInterval(() => isCancelRequested(runId) && cancellation.abort(), CANCEL_POLL_MS);
  const pulse = setInterval(() => giveSignOfLife(runId), PULSE_MS);

  try {
    await waitForTurn(runId, cancellation.signal);
    if (!cancellation.signal.aborted) {
      begin(runId);
      if (plan.recheck !== null) journal.record(claimsOf(plan.recheck.runId));
      journal.record({ warnings: await watchSettings(plan) });
      await execute(jobFor(getRun(runId), plan), journal, {
        cancel: cancellation.signal,
        onStage: (stage) => recordProgress(runId, { stage }),
      });
    }
  } catch (error) {
    console.error(runId, error);
    journal.record({ interruption: describeFault(error) });
  } finally {
    clearInterval(watch);
    clearInterval(pulse);
  }

  if (cancellation.signal.aborted && !journal.observations.isComplete) journal.record({ interruption: CANCELLED });
  await recordSettingsEdits(plan, journal);
  seal(getRun(runId), plan, journal.observations);
}

function begin(runId: string): void {
  const run = getRun(runId);
  // A run ahead in the queue may have ended without using the attempt that it held.
  const history = loadHistory(run.taskRef);
  const runs = history.runs.filter(({ sequence }) => sequence < run.sequence);

  recordProgress(runId, {
    status: 'RUNNING',
    stage: 'snapshot',
    startedAt: timestamp(),
    attempt: run.purpose === 'recheck' ? run.attempt : attemptNumber({ ...history, runs }, run),
  });
}

/** A recheck observes afresh, but what the worker said still stands. */
function claimsOf(runId: string): Partial<Observations> {
  const { answer, sessionId, exitCode } = readObservations(runPath(runId));
  return { answer, sessionId, exitCode };
}
