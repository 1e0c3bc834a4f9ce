import type { PipelineSettings } from '../../../config/sections.ts';
import type { PlanTask, Status } from '../../../ledger/pipeline/tasks.ts';
import { sumBy } from '../../../system/collections.ts';
import { isActive, isMerged, kindOf } from '../states.ts';

/*
 * When the tasks in a merge queue are merged. Each merge repeats the checks of all merged tasks, so merging tasks one by
 * one takes a number of checks that grows with the square of theirs. A task therefore waits for others, where that is harmless.
 */

/** A merge that repeats no more checks than this is not worth putting off. */
const FEW_CHECKS = 2;
/** No task has joined the queue for this long, so the others are slow. */
export const QUIET_MS = 15_000;
export const LONGEST_WAIT_MS = 10 * 60_000;
/** A larger change is taken to overlap every other. */
export const MOST_LISTED_FILES = 200;

export interface QueueSituation {
  /** Those of the whole plan. The queue is that of one of its projects. */
  tasks: PlanTask[];
  projectId: string;
  settings: Pick<PipelineSettings, 'approval' | 'verify'>;
  hasBudget: boolean;
  now: number;
}

export function isMergeDue({ tasks, projectId, settings, hasBudget, now }: QueueSituation): boolean {
  const own = tasks.filter((task) => task.projectId === projectId);
  const queued = own.filter(isQueued);
  const canQueueGrow = settings.approval === 'auto' && hasBudget && own.some(isOnItsWay);
  // `verify` takes the place of the merged tasks' checks, so every merge costs the same.
  if (!canQueueGrow || settings.verify.length > 0) return true;
  if (queued.some(wasInBatch) || holdsUpAnother(queued, tasks) || invitesConflict(queued, own)) return true;

  const incoming = queued.flatMap(checksOf);
  const cost = new Set([...own.filter(isMerged).flatMap(checksOf), ...incoming]).size;
  const repeated = cost - new Set(incoming).size;
  // So each batch is twice as large as all before it.
  if (repeated <= Math.max(FEW_CHECKS, incoming.length / 2)) return true;

  const waits = queued.map(({ updatedAt }) => now - Date.parse(updatedAt));
  const spent = sumBy(own, ({ progress }) => progress.mergeChecks);
  const isAffordable = spent + cost <= 2 * own.flatMap(checksOf).length;
  return (isAffordable && Math.min(...waits) >= QUIET_MS) || Math.max(...waits) >= LONGEST_WAIT_MS;
}

/** The tasks that may be merged in one batch with `first`, in the plan's order. One that left a batch joins no other. */
export function chooseBatch(first: PlanTask, tasks: PlanTask[]): PlanTask[] {
  if (first.progress.mergesAlone) return [];
  return tasks.filter(
    (task) =>
      isQueued(task) &&
      task.projectId === first.projectId &&
      !task.progress.mergesAlone &&
      task.progress.conflict === null,
  );
}

export const isQueued = ({ status }: Pick<PlanTask, 'status'>): boolean => status === 'pending_merge';

const wasInBatch = ({ progress }: PlanTask) => progress.mergesAlone || progress.mergeCommit !== null;

/** It needs no decision and no merge to go on. */
function isOnItsWay(task: PlanTask): boolean {
  return task.status === 'ready' || isActive(task) || (kindOf(task) === 'transient' && !isQueued(task));
}

/** Whether this merge is all that some task still waits for. */
function holdsUpAnother(queued: PlanTask[], tasks: PlanTask[]): boolean {
  const inQueue = new Set(queued.map(({ id }) => id));
  const unfinished = new Set(tasks.filter((task) => !isMerged(task) && !inQueue.has(task.id)).map(({ id }) => id));
  return tasks.some(
    ({ progress, dependsOn }) =>
      progress.blocker === 'dependencies' &&
      dependsOn.some((id) => inQueue.has(id)) &&
      !dependsOn.some((id) => unfinished.has(id)),
  );
}

const YET_TO_START: Status[] = ['ready', 'blocked', 'revision_needed'];

/**
 * Whether a task that has yet to start is likely to change a file that the queue has changed: its scope names the file,
 * or two tasks have changed it already. A wide scope, such as `src`, says nothing.
 */
function invitesConflict(queued: PlanTask[], tasks: PlanTask[]): boolean {
  const later = tasks.filter(({ status }) => YET_TO_START.includes(status));
  if (later.length === 0) return false;

  const named = new Set(later.flatMap(({ spec }) => spec.scope.map((entry) => spec.folder + entry)));
  const changes = new Map<string, number>();
  for (const file of tasks.flatMap(({ progress }) => progress.changedFiles ?? []))
    changes.set(file, (changes.get(file) ?? 0) + 1);

  const isShared = (file: string) => named.has(file) || (changes.get(file) ?? 0) > 1;
  return queued.some(({ progress }) => progress.changedFiles?.some(isShared) ?? true);
}

function checksOf({ spec }: PlanTask): string[] {
  return spec.checks.map(({ command, cwd, holdout }) => JSON.stringify([spec.folder, cwd, command.trim(), holdout]));
}
