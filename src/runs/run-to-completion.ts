import { loadHistory } from '../attempts/history.ts';
import { attemptNumber } from '../attempts/task-state.ts';
import { execute } from '../execution/index.ts';
import type { Host } from '../job/job.ts';
import { CANCELLED, describeFault, Journal } from '../job/observations.ts';
import { usersTree } from '../job/plan.ts';
import { getRun, isCancelRequested, recordRunProgress } from '../ledger/runs.ts';
import { timestamp } from '../system/clock.ts';
import { pick } from '../system/collections.ts';
import { runPath } from '../system/home.ts';
import { jobFor, localHost } from './job.ts';
import { recordHeartbeat } from './locks.ts';
import { waitForFreeSlot, waitForTurn } from './queue.ts';
import { seal } from './seal.ts';
import { recordSettingsEdits, watchSettings } from './settings/watch.ts';
import { loadPlan, observationsOf } from './stored-run.ts';

const CANCEL_POLL_MS = 250;
const HEARTBEAT_MS = 5000;

/** What a runner does: waits in the queue, executes the job, and seals the result. */
export async function runToCompletion(runId: string): Promise<void> {
  const plan = loadPlan(runId);
  const journal = new Journal(runPath(runId));

  const cancellation = new AbortController();
  const watch = setInterval(() => isCancelRequested(runId) && cancellation.abort(), CANCEL_POLL_MS);
  const heartbeat = setInterval(() => recordHeartbeat(runId), HEARTBEAT_MS);

  try {
    await waitForTurn(runId, cancellation.signal);
    await waitForFreeSlot(plan, cancellation.signal);
    if (!cancellation.signal.aborted) {
      begin(runId);
      // A recheck observes afresh, but keeps the answer of the run that it checks, unless a person has taken over.
      if (plan.recheck !== null && plan.recheck.editedBy === undefined)
        journal.record(pick(observationsOf(plan.recheck.runId), 'answer', 'sessionId', 'exitCode'));
      const host: Host = {
        ...localHost(plan),
        cancel: cancellation.signal,
        onStage: (stage) => recordRunProgress(runId, { stage }),
      };
      if (
        usersTree(plan) === undefined ||
        (await (await import('./worktree/prepare.ts')).prepareRun(plan, host, journal))
      ) {
        journal.record({ warnings: await watchSettings(plan) });
        await execute(jobFor(plan, getRun(runId)), host, journal);
      }
    }
  } catch (error) {
    console.error(runId, error);
    journal.record({ interruption: describeFault(error) });
  } finally {
    clearInterval(watch);
    clearInterval(heartbeat);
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

  recordRunProgress(runId, {
    status: 'RUNNING',
    stage: 'snapshot',
    startedAt: timestamp(),
    attempt: run.purpose === 'recheck' ? run.attempt : attemptNumber({ ...history, runs }, run),
  });
}
