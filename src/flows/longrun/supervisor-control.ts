import fs from 'node:fs';
import { historyOf } from '../../attempts/history.ts';
import { isLocked, type Lock, takeLock } from '../../ledger/locks.ts';
import { isLive } from '../../ledger/runs.ts';
import { projectOf } from '../../project/identity.ts';
import { cancelRun } from '../../runs/cancel.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { waitUntil } from '../../system/clock.ts';
import { type AgentctlError, refusal } from '../../system/errors.ts';
import { ifPresent, writeAtomically } from '../../system/files.ts';
import { flowLockName, lockFlow } from '../runtime/lock.ts';
import { allSessions, type LongrunRecord, loadSession, sessionPath } from './record.ts';
import { longrunCommand } from './root.ts';

/* How other commands find a supervisor, keep a second one out, and ask it to stop. */

/** The project's lock keeps other supervisors out. The folder's tells which of its worktrees is being supervised. */
export function lockSupervisor(root: string): Lock {
  const { key } = projectOf(root);
  const ofProject = lockFlow('longrun', key, () => supervisorBusy(key, root));

  const ofFolder = takeLock(folderLockName(key, root));
  return {
    release() {
      ofFolder.release();
      ofProject.release();
    },
  };
}

function supervisorBusy(projectKey: string, root: string): AgentctlError {
  const other = allSessions().find((session) => session.task.projectKey === projectKey && isSupervised(session));
  const pid = other?.stretch.pid ? ` (pid ${other.stretch.pid})` : '';
  const hint = `Follow it with \`${longrunCommand('status', other?.root ?? root)}\`, or end it with \`longrun stop\`.`;
  return refusal('SUPERVISOR_BUSY', `A supervisor is already at work in this project${pid}.`, hint);
}

export function isSupervised({ root, task, stretch }: LongrunRecord): boolean {
  return stretch.ending === null && isLocked(folderLockName(task.projectKey, root));
}

/** Held for as long as a supervisor is at work in this folder. */
function folderLockName(projectKey: string, root: string): string {
  return flowLockName('longrun', `${projectKey}\0${root}`);
}

export type StopWhen = 'now' | 'after-iteration';

export interface StopRequestResult {
  /** `stopping`: the supervisor will end once its iteration has. */
  status: 'stopping' | 'stopped' | 'not-running';
}

const STOP_WAIT_MS = 120_000;

/** The request is a file, never a signal: the pid on record may be another process's by now. */
export async function stopLongrun(root: string, when: StopWhen): Promise<StopRequestResult> {
  refuseIfNested('stop a long run');
  const session = loadSession(root);
  if (session === undefined) return { status: 'not-running' };

  if (!isSupervised(session)) {
    // A supervisor that was killed has left its iteration running.
    const live = historyOf(session.task).runs.find(isLive);
    if (live === undefined) return { status: 'not-running' };
    if (when === 'after-iteration') return { status: 'stopping' };

    await cancelRun(live.id);
    return { status: 'stopped' };
  }

  if (requestedStop(root) !== 'now') writeAtomically(sessionPath(root, 'stop'), when);
  const hasEnded = when === 'now' && (await waitUntil(() => !isSupervised(session), STOP_WAIT_MS, 50));
  return { status: hasEnded ? 'stopped' : 'stopping' };
}

export function requestedStop(root: string): StopWhen | null {
  const text = ifPresent(() => fs.readFileSync(sessionPath(root, 'stop'), 'utf8'));
  if (text === undefined) return null;
  return text === 'now' ? 'now' : 'after-iteration';
}

export function forgetStopRequest(root: string): void {
  fs.rmSync(sessionPath(root, 'stop'), { force: true });
}
