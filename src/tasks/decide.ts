import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed, taskStatusOf } from '../attempts/task-state.ts';
import { transaction } from '../ledger/database.ts';
import { recordDecision, recordRemark } from '../ledger/events.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { cancelRun } from '../runs/cancel.ts';
import { dispatch } from '../runs/dispatch.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { timestamp } from '../system/clock.ts';
import { refusal, usageError, type Warning } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { acceptRun } from './accept.ts';
import { taskBusy } from './acceptance-rules.ts';
import { type Choice, choicesOf, isOwnedByFlow } from './choices.ts';
import { describeTask, type TaskDetail } from './describe.ts';
import { draftRetry } from './retry.ts';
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

async function decide(folder: string, name: string, kind: 'reopened' | 'closed', { reason, by }: DecisionOptions) {
  refuseIfNested('reopen or close a task');
  const task = await findTaskNamed(folder, name);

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

/** Carries out one of a task's choices, if it still is one. Returns the id of the run that it started, if any. */
export async function carryOutChoice(
  run: RunRecord,
  action: Choice['action'],
  { by, note }: { by: string; note: string | null },
): Promise<string | null> {
  refuseIfNested('decide on a task');
  await recoverAbandonedRuns();
  checkChoice(run, action, note);

  if (action === 'accept') {
    const { checkedAgain } = await acceptRun(run.id, { by, note: note ?? undefined });
    return checkedAgain?.runId ?? null;
  }
  if (action === 'cancel') {
    recordRemark(run, { action, by, note });
    await cancelRun(run.id);
    return null;
  }

  const decidedAt = timestamp();
  const contract = await draftRetry(run.id, { note: note ?? undefined, by });
  const { runId } = await dispatch(contract.path);
  recordRemark(run, { action, by, note }, decidedAt);
  return runId;
}

function checkChoice(run: RunRecord, action: Choice['action'], note: string | null): void {
  const history = loadHistory(run.taskRef);

  if (isOwnedByFlow(history)) {
    const hint = 'Act on that plan or long run instead.';
    throw refusal('OWNED_BY_FLOW', `${history.name} belongs to a plan or a long run, which decides on its runs.`, hint);
  }
  if (!choicesOf(history).some((choice) => choice.action === action && choice.run.id === run.id)) {
    const hint = 'Look at the task again: it may have moved on.';
    throw refusal('WRONG_STATE', `As ${history.name} now stands, ${action} is not possible for run ${run.id}.`, hint);
  }
  if (note === null && (action === 'answer' || action === 'request-changes'))
    throw usageError('USAGE', `${action} needs words for the worker.`, 'Say what is to be done.');
}
