import { isLocked, type Lock, tryLock } from '../../ledger/locks.ts';
import { getProject, recordScheduler } from '../../ledger/pipeline/projects.ts';
import { waitUntil } from '../../system/clock.ts';
import { type AgentctlError, refusal } from '../../system/errors.ts';
import { homePath } from '../../system/home.ts';
import { type Detached, detach } from '../runtime/detach.ts';

const PID_WAIT_MS = 5000;

const lockName = (projectId: string) => `pipeline-${projectId}`;

export function tryScheduling(projectId: string): Lock | undefined {
  const lock = tryLock(lockName(projectId));
  if (lock !== undefined) recordScheduler(projectId, process.pid);
  return lock;
}

export function isScheduled(projectId: string): boolean {
  return isLocked(lockName(projectId));
}

export function schedulerBusy(projectId: string): AgentctlError {
  const { name, schedulerPid } = getProject(projectId);
  const message = `A scheduler (pid ${schedulerPid}) is already at work on ${name}, and takes up new tasks by itself.`;
  const hint = 'Follow it with: agentctl pipeline events --follow';
  return refusal('SCHEDULER_BUSY', message, hint);
}

/** Starts a scheduler in the background, unless the project has one. */
export async function wakeScheduler(projectId: string): Promise<Detached> {
  const { root, schedulerPid: earlierPid } = getProject(projectId);
  const log = homePath('pipeline', `${projectId}.log`);
  const hasOne = (pid: number) => getProject(projectId).schedulerPid === pid || isScheduled(projectId);

  if (!isScheduled(projectId)) {
    await detach(['-C', root, 'pipeline', 'run', '--woken'], log, hasOne);
    // A scheduler has the lock a moment before its pid is on the record.
    await waitUntil(() => getProject(projectId).schedulerPid !== earlierPid, PID_WAIT_MS);
  }
  return { pid: getProject(projectId).schedulerPid ?? 0, log };
}
