import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed, taskStatusOf } from '../attempts/task-state.ts';
import { transaction } from '../ledger/database.ts';
import { recordDecision } from '../ledger/events.ts';
import { isLive } from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { usageError, type Warning } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { taskBusy } from './acceptance-rules.ts';
import { describeTask, type TaskDetail } from './describe.ts';
import { endWorktree } from './worktree.ts';

export interface DecisionOptions {
  reason?: string | undefined;
  by?: string | undefined;
}

export type Decided = TaskDetail & { warnings: Warning[] };

/** Opens a new cycle, with fresh attempts. For a person to do, not for an agent that has run out. */
export function reopenTask(folder: string, name: string, options: DecisionOptions): Promise<Decided> {
  if (!options.reason?.trim()) {
    throw usageError('USAGE', 'A new cycle needs a reason for the record.', 'Add --reason "<what is different now>".');
  }
  return decide(folder, name, 'reopened', options);
}

/** Gives a task up. Its edits stay in the workspace, or are kept when its worktree is removed. One that is already accepted or closed is left as it is. */
export function closeTask(folder: string, name: string, options: DecisionOptions): Promise<Decided> {
  return decide(folder, name, 'closed', options);
}

async function decide(folder: string, name: string, kind: 'reopened' | 'closed', options: DecisionOptions) {
  refuseIfNested('reopen or close a task');
  return decideOn(await findTaskNamed(folder, name), kind, options);
}

export async function decideOn(task: TaskRecord, kind: 'reopened' | 'closed', { reason, by }: DecisionOptions) {
  transaction(() => {
    const history = loadHistory(task.ref);
    const live = history.runs.find(isLive);
    if (live !== undefined) throw taskBusy(history, live);

    if (kind === 'closed' && isAcceptedOrClosed(taskStatusOf(history).state)) return;
    recordDecision(task, { kind, by: by ?? currentUser(), note: reason?.trim() || null, runId: null });
  });
  const warnings = kind === 'closed' ? await endWorktree(task.ref) : [];
  return { ...describeTask(task), warnings };
}
