import { findPlanTask, type PlanTask } from '../ledger/pipeline/tasks.ts';
import { findRunById, type RunRecord } from '../ledger/runs.ts';
import { findTaskByRef, type TaskRecord } from '../ledger/tasks.ts';
import { usageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';

/* A request names a run or a task by its whole id. The command line's look-ups are not used, because they also take file paths. */

export function runWithId(id: string): RunRecord {
  return findRunById(id) ?? notFound('run', id);
}

export function taskWithRef(ref: string): TaskRecord {
  return (/^\d{1,15}$/.test(ref) ? findTaskByRef(Number(ref)) : undefined) ?? notFound('task', ref);
}

export function planTaskWithId(id: string): PlanTask {
  return findPlanTask(id) ?? notFound('task', id);
}

export function notFound(kind: 'project' | 'run' | 'task' | 'plan' | 'phase' | 'longrun', name: string): never {
  const hint = 'Pick one from the lists. The board knows only the AGENTCTL_HOME that it was started with.';
  throw usageError(`${kind.toUpperCase()}_NOT_FOUND`, `There is no ${kind} "${oneLine(name)}".`, hint);
}
