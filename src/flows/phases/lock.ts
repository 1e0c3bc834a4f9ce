import { type Lock, tryLock } from '../../ledger/locks.ts';
import { refusal } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { prepareHome } from '../../system/home.ts';

/** One command at a time changes a work tree's plans, since a running phase takes its branch. */
export function lockPhases(root: string): Lock {
  prepareHome();
  const lock = tryLock(`phases-${sha256(root).slice(0, 16)}`);
  if (lock !== undefined) return lock;

  throw refusal(
    'PHASE_BUSY',
    'A phase is already running in this work tree.',
    'Follow it with `agentctl phase status`.',
  );
}
