import { historyOf } from '../../attempts/history.ts';
import { taskStatusOf } from '../../attempts/task-state.ts';
import { ALREADY_FULFILLED } from '../runtime/decisions.ts';
import { dismissStop, isDismissed, type Waiting } from '../runtime/waiting.ts';
import { withLimits } from './limits.ts';
import { type LongrunRecord, type LongrunStop, sessionPath } from './record.ts';
import { longrunCommand } from './root.ts';
import { isSupervised } from './supervisor-control.ts';

export type LongrunWaitState =
  Exclude<LongrunStop['outcome'], 'done'> | 'fulfilled' | 'held' | 'obstacle' | 'interrupted';

export interface LongrunWaiting extends Waiting<LongrunWaitState> {
  isDismissed: boolean;
}

/** Null for a long run that is at work or done. */
export function longrunWaiting(session: LongrunRecord): LongrunWaiting | null {
  const { root, task, stretch } = session;
  const { ending } = stretch;
  const { state: taskState } = taskStatusOf(historyOf(task));
  const state = ending === null ? 'interrupted' : stateOf(ending, taskState === 'accepted');
  if (state === null || isSupervised(session)) return null;

  const version = versionOf(session);
  const run = longrunCommand('run', root);
  const answers = state === 'blocked' || state === 'held';
  const next = state === 'fulfilled' ? `${run} --already-done` : (answers && ending?.next) || run;
  return {
    state,
    reason: ending?.message ?? 'Its supervisor was interrupted.',
    next: withLimits(next, stretch.guards),
    version,
    isDismissed: taskState === 'closed' || isDismissed(sessionPath(root), { version }),
  };
}

/** Takes the stop at which it stands off what waits for a person. */
export function dismissLongrunStop(session: LongrunRecord): void {
  dismissStop(sessionPath(session.root), { version: versionOf(session) });
}

const versionOf = ({ stretch }: LongrunRecord) => stretch.ending?.at ?? `${stretch.afterSequence} ${stretch.pid}`;

function stateOf({ outcome, code, next }: LongrunStop, isAccepted: boolean): LongrunWaitState | null {
  if (outcome !== 'blocked') return outcome === 'done' ? null : outcome;
  if (code === ALREADY_FULFILLED) return 'fulfilled';
  if (next?.startsWith('agentctl accept')) return isAccepted ? 'obstacle' : 'held';
  // Some stops ask the user to mend something, and need no answer.
  return next?.includes(' --note ') ? 'blocked' : 'obstacle';
}
