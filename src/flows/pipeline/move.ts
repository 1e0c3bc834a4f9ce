import { transaction } from '../../ledger/database.ts';
import { getBranch } from '../../ledger/pipeline/plans.ts';
import {
  getPlanTask,
  type PlanTask,
  type Progress,
  recordStatus,
  recordTaskProgress,
  type Status,
} from '../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../ledger/runs.ts';
import { refusal, type Warning } from '../../system/errors.ts';
import { type EventType, emit } from './events.ts';
import { labelOf, taskBranchOf } from './names.ts';
import { mayMove } from './states.ts';

export const TASK_MOVED = 'TASK_MOVED';

const MOST_WARNINGS = 10;

const EVENT_ON_ENTERING: Partial<Record<Status, EventType>> = {
  executing: 'task:execution_started',
  re_executing: 'task:execution_started',
  review_passed: 'review:ready',
  approved: 'review:approved',
  revision_needed: 'review:changes_requested',
  escalated: 'review:escalated',
  pending_merge: 'merge:ready',
  merged: 'merge:completed',
  merge_conflict: 'merge:conflict',
};

/** The only way in which a task changes state: one transaction, with its events. Throws if it has moved on meanwhile. */
export function move(task: PlanTask, to: Status, changes: Partial<Progress> = {}): PlanTask {
  return transaction(() => {
    const current = requireUnmoved(task);
    if (!mayMove(current, to)) throw new Error(`${labelOf(task)} cannot go from ${current.status} to ${to}`);

    // A pause is no new stage: the runs before it still belong to the state that it comes back to.
    const isPause = to === 'paused' || current.status === 'paused';
    recordStatus(task.id, to, {
      ...current.progress,
      reason: null,
      blocker: null,
      isFulfilled: false,
      pausedFrom: to === 'paused' ? current.status : null,
      ...(!isPause && { stageFrom: lastSequence() }),
      ...changes,
    });

    const moved = getPlanTask(task.id);
    emitMoveEvents(current.status, moved);
    return moved;
  });
}

/** Records progress within a state. */
export function saveProgress(task: PlanTask, changes: Partial<Progress>): PlanTask {
  return transaction(() => {
    recordTaskProgress(task.id, { ...requireUnmoved(task).progress, ...changes });
    return getPlanTask(task.id);
  });
}

/** Stores warnings with the task, since a scheduler may have no terminal. It works even if the task has moved meanwhile. */
export function saveWarnings({ id }: PlanTask, fresh: Warning[]): void {
  if (fresh.length === 0) return;

  transaction(() => {
    const { progress } = getPlanTask(id);
    const earlier = progress.warnings.filter((one) => !fresh.some(({ message }) => message === one.message));
    recordTaskProgress(id, { ...progress, warnings: [...earlier, ...fresh].slice(-MOST_WARNINGS) });
  });
}

/** The task as it is stored now. Throws if its state has changed since `task` was read. */
export function requireUnmoved(task: PlanTask): PlanTask {
  const current = getPlanTask(task.id);
  if (current.version === task.version) return current;

  const hint = `Look again: agentctl pipeline show ${task.id}`;
  throw refusal(TASK_MOVED, `${labelOf(task)} has moved on meanwhile, and is now ${current.status}.`, hint);
}

function emitMoveEvents(from: Status, task: PlanTask): void {
  const { reason, blocker, conflict } = task.progress;
  emit('task:status_changed', { task }, { old_status: from, new_status: task.status, reason, blocker });

  const type = from === 'paused' ? undefined : EVENT_ON_ENTERING[task.status];
  const details = type === 'merge:conflict' && {
    source_branch: taskBranchOf(task),
    target_branch: getBranch(task).name,
    conflict_files: conflict?.files ?? [],
    strategy: 'merge',
  };
  if (type !== undefined) emit(type, { task }, { ...(reason !== null && { reason }), ...details });
}
