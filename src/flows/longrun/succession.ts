import { historyOf } from '../../attempts/history.ts';
import { isLive } from '../../ledger/runs.ts';
import { settleAll } from '../../runs/abandoned.ts';
import { refusal } from '../../system/errors.ts';
import { concludeTask } from '../runtime/cycles.ts';
import { SUPERVISOR } from './contracts.ts';
import { commandFor } from './root.ts';
import { loadSession } from './session.ts';

/* What is owed to a long run before another takes its place. */

/** Closes the task of the long run that is being replaced. */
export function retireSession(root: string): void {
  const session = loadSession(root);
  if (session !== undefined)
    concludeTask(session.task, { kind: 'closed', by: SUPERVISOR, note: 'Another long run took its place.' });
}

export async function refuseIfRunning(root: string): Promise<void> {
  await settleAll();
  const session = loadSession(root);
  const live = session && historyOf(session.task).runs.find(isLive);
  if (live === undefined) return;

  throw refusal(
    'TASK_BUSY',
    `Run ${live.id} is still at work on the earlier objective.`,
    `End it first: ${commandFor('stop --now', root)}`,
  );
}
