import { historyOf } from '../../attempts/history.ts';
import { taskStatusOf } from '../../attempts/task-state.ts';
import { transaction } from '../../ledger/database.ts';
import { type Decision, recordDecision } from '../../ledger/events.ts';
import { findTask, type TaskName } from '../../ledger/tasks.ts';

/** Records a flow's decision. A task that has never run has nothing to decide on. */
export function recordFlowDecision(
  name: TaskName,
  decision: Pick<Decision, 'kind' | 'note' | 'by'> & Partial<Pick<Decision, 'runId' | 'startsAfresh'>>,
): void {
  transaction(() => {
    const task = findTask(name);
    if (task !== undefined) recordDecision(task, { runId: null, ...decision });
  });
}

/** Gives a task a fresh allowance of attempts, unless the one that it has is untouched. */
export function openCycle(name: TaskName, by: string, note: string): void {
  transaction(() => {
    const { state, runs } = taskStatusOf(historyOf(name));
    const isFresh = state === 'open' && !runs.some(({ attemptCounted }) => attemptCounted);
    if (!isFresh) recordFlowDecision(name, { kind: 'reopened', by, note });
  });
}

/** Ends a task that is still open, so that nothing waits for it and `gc` may free it. */
export function endTaskIfOpen(name: TaskName, decision: Parameters<typeof recordFlowDecision>[1]): void {
  transaction(() => {
    const { state } = taskStatusOf(historyOf(name));
    if (state !== 'accepted' && state !== 'closed') recordFlowDecision(name, decision);
  });
}
