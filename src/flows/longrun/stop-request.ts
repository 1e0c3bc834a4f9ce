import fs from 'node:fs';
import { historyOf } from '../../attempts/history.ts';
import { isLive } from '../../ledger/runs.ts';
import { cancelRun } from '../../runs/cancel.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { waitUntil } from '../../system/clock.ts';
import { ifPresent, writeAtomically } from '../../system/files.ts';
import { isSupervised } from './lock.ts';
import { loadSession, sessionPath } from './session.ts';

export type Urgency = 'now' | 'after-iteration';

export interface StopOutcome {
  /** `stopping`: the supervisor will end once its iteration has. */
  status: 'stopping' | 'stopped' | 'not-running';
}

const WAIT_MS = 120_000;

/** The request is a file, never a signal: the pid on record may be another process's by now. */
export async function stopLongrun(root: string, urgency: Urgency): Promise<StopOutcome> {
  refuseIfNested('stop a long run');
  const session = loadSession(root);
  if (session === undefined) return { status: 'not-running' };

  if (!isSupervised(session)) {
    // A supervisor that was killed has left its iteration running.
    const live = historyOf(session.task).runs.find(isLive);
    if (live === undefined) return { status: 'not-running' };
    if (urgency === 'after-iteration') return { status: 'stopping' };

    await cancelRun(live.id);
    return { status: 'stopped' };
  }

  if (requestedStop(root) !== 'now') writeAtomically(sessionPath(root, 'stop'), urgency);
  const hasEnded = urgency === 'now' && (await waitUntil(() => !isSupervised(session), WAIT_MS, 50));
  return { status: hasEnded ? 'stopped' : 'stopping' };
}

export function requestedStop(root: string): Urgency | null {
  const text = ifPresent(() => fs.readFileSync(sessionPath(root, 'stop'), 'utf8'));
  if (text === undefined) return null;
  return text === 'now' ? 'now' : 'after-iteration';
}

export function forgetStopRequest(root: string): void {
  fs.rmSync(sessionPath(root, 'stop'), { force: true });
}
