import os from 'node:os';
import { removeWatch } from '../config/worker-edits.ts';
import { cleanUp } from '../execution/index.ts';
import { CANCELLED, INTERRUPTED, Journal, processMark } from '../job/observations.ts';
import { transaction } from '../ledger/database.ts';
import type { Lock } from '../ledger/locks.ts';
import { claimForRecovery, getRun, isLive, leaveQueue, type RunRecord, recordSealedRun } from '../ledger/runs.ts';
import { timestamp, waitUntil } from '../system/clock.ts';
import { machineError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { runPath } from '../system/home.ts';
import { stopProcessTree } from '../system/processes/process-tree.ts';
import { jobFor, localHost } from './job.ts';
import { lastHeartbeat, removeLocks, tryRecoveryLock } from './locks.ts';
import { seal } from './seal.ts';
import { recordSettingsEdits } from './settings/watch.ts';
import { loadPlan } from './stored-run.ts';

const GRACE_MS = 500;
const LATE_MS = 30_000;
const OTHER_RECOVERY_LIMIT_MS = 5 * 60 * 1000;

const RECOVERED_LATE = {
  code: 'RECOVERED_LATE',
  message:
    'The run was sealed long after its runner died. Edits made in between may be listed as its own: look before you undo it.',
};

/** Takes over a run whose runner has died: stops its processes, records what it changed, and seals it. */
export async function recover(run: RunRecord): Promise<RunRecord> {
  const lock = await waitForRecoveryLock(run.id);
  try {
    if (claimForRecovery(run)) await sealAbandoned(getRun(run.id));
  } finally {
    lock.release();
  }

  const current = getRun(run.id);
  if (!isLive(current)) removeLocks(run.id);
  return current;
}

async function sealAbandoned(run: RunRecord): Promise<void> {
  const isLate = Date.now() - lastHeartbeat(run.id) > LATE_MS;
  const journal = new Journal(runPath(run.id));
  const { leader, isComplete, interruption } = journal.observations;
  await stopProcessTree({ mark: processMark(run.id), leader, isFresh: false }, GRACE_MS);

  const plan = ifPresent(() => loadPlan(run.id));
  if (plan === undefined) return endWithoutResult(run);

  // A runner that died while sealing had seen everything, so the run is judged as usual.
  if (!isComplete && interruption === null)
    journal.record({ interruption: run.cancelRequested ? CANCELLED : INTERRUPTED });
  if (isLate && !isComplete) journal.record({ warnings: [RECOVERED_LATE] });

  const bootedAt = Date.now() - os.uptime() * 1000;
  const workerGoneAt = Date.parse(run.createdAt) < bootedAt ? bootedAt : undefined;
  await cleanUp(jobFor(plan, run), localHost(plan), journal, workerGoneAt);
  await recordSettingsEdits(plan, journal);
  seal(run, plan, journal.observations);
}

/** With its folder in the home gone there is nothing to seal, but the run must not block its working tree's queue for ever. */
function endWithoutResult(run: RunRecord): void {
  removeWatch(run.id);
  const verdict = { status: 'ERROR', errorCode: 'INTERRUPTED', attemptCounted: false, deliverable: false } as const;
  const unknown = { sessionId: null, tokenUsage: null };
  transaction(() => {
    recordSealedRun(run.id, { ...verdict, ...unknown, sealedIn: 'home', finishedAt: timestamp() });
    leaveQueue(run.id);
  });
}

async function waitForRecoveryLock(runId: string): Promise<Lock> {
  let lock: Lock | undefined;
  await waitUntil(() => {
    lock = tryRecoveryLock(runId);
    return lock !== undefined;
  }, OTHER_RECOVERY_LIMIT_MS);
  if (lock !== undefined) return lock;

  const message = `The runner of ${runId} has died, and another agentctl process is still sealing the run.`;
  throw machineError('RECOVERY_BUSY', message, `Try again in a while: agentctl await ${runId}`);
}
