import fs from 'node:fs';
import { isLocked, type Lock, removeLock, takeLock, tryLock } from '../ledger/locks.ts';
import { ifPresent } from '../system/files.ts';
import { runPath } from '../system/home.ts';

/*
 * The locks that show which process is responsible for a run. The dispatcher holds one from before the run is in the
 * ledger until the runner holds its own. So a live run with neither is abandoned, and whoever notices must recover it.
 */
const ROLES = ['dispatcher', 'runner', 'recovery', 'stop-hook'] as const;

const lockName = (id: string, role: (typeof ROLES)[number]) => `${id}.${role}`;

export const lockAsDispatcher = (id: string): Lock => takeLock(lockName(id, 'dispatcher'));
export const lockAsRunner = (id: string): Lock => takeLock(lockName(id, 'runner'));
export const tryRecoveryLock = (id: string): Lock | undefined => tryLock(lockName(id, 'recovery'));
export const tryStopHookLock = (id: string): Lock | undefined => tryLock(lockName(id, 'stop-hook'));

/** The dispatcher's lock is probed first, so that a handover to the runner between the two probes is not missed. */
export function hasLiveProcess(id: string): boolean {
  return isLocked(lockName(id, 'dispatcher')) || isLocked(lockName(id, 'runner'));
}

export function removeLocks(id: string): void {
  for (const role of ROLES) removeLock(lockName(id, role));
}

/** The locks alone decide whether a run is alive. The heartbeat only tells a recovery roughly when the runner died. */
export function recordHeartbeat(runId: string): void {
  ifPresent(() => fs.utimesSync(runPath(runId, 'plan.json'), new Date(), new Date()));
}

export function lastHeartbeat(runId: string): number {
  return fs.statSync(runPath(runId, 'plan.json'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
