import { type Lock, tryLock } from '../../ledger/locks.ts';
import type { AgentctlError } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { prepareHome } from '../../system/home.ts';

/** Keeps a second command of the same flow off `subject`. Throws `busy()` if one is there first. */
export function lockFlow(flow: string, subject: string, busy: () => AgentctlError): Lock {
  prepareHome();
  const lock = tryLock(flowLockName(flow, subject));
  if (lock === undefined) throw busy();
  return lock;
}

export function flowLockName(flow: string, subject: string): string {
  return `${flow}-${sha256(subject).slice(0, 16)}`;
}

/** Releases `lock` however `work` ends. */
export async function withLock<Value>(lock: Lock, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } finally {
    lock.release();
  }
}
