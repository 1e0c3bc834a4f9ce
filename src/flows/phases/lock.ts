import type { Lock } from '../../ledger/locks.ts';
import { refusal } from '../../system/errors.ts';
import { lockFlow } from '../runtime/lock.ts';

/** One command at a time changes a work tree's plans, since a running phase takes its branch. */
export function lockPhases(root: string): Lock {
  return lockFlow('phases', root, () =>
    refusal('PHASE_BUSY', 'A phase is already running in this work tree.', 'Follow it with `agentctl phase status`.'),
  );
}
