import { isAncestor } from '../../../git/history.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { readHead, resolveCommit } from '../../../git/repository.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { transaction } from '../../../ledger/database.ts';
import { type Batch, getPlanTask, type PlanTask, type Progress, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { AgentctlError } from '../../../system/errors.ts';
import { saveProgress, TASK_MOVED } from '../move.ts';
import { labelOf } from '../names.ts';
import type { StageWork } from '../stage-work.ts';
import { isAsReviewed } from '../worktree/files.ts';
import { openWorktree, worktreeOf } from '../worktree/folder.ts';
import { removeBatchWorktree } from './batch-worktree.ts';
import { countMergeable } from './bisect.ts';
import { checkBatch } from './check-batch.ts';
import { combineTasks, type ReviewedTask } from './combine.ts';
import { chooseBatch, isQueued } from './due.ts';

/*
 * The task that is `merging` takes the rest of the queue along, which stays in `pending_merge` meanwhile. A batch only
 * ever merges tasks. One that conflicts, fails or meets an obstacle leaves it, and its own merge then says what is wrong.
 */

/**
 * Checks a batch on top of `tip`, and returns the commit that has passed, with this task and perhaps others. That is null
 * if this task has left the batch, or the batch has changed meanwhile. Undefined if there is no batch to check.
 */
export async function findPassingBatch(job: StageWork, tip: string): Promise<{ commit: string | null } | undefined> {
  const batch = (await batchToResume(job, tip)) ?? (await newBatch(job, tip));
  const count = batch === null ? 0 : await bisect(job, batch);
  await removeBatchWorktree(job.task, job.config);
  if (batch === null) return undefined;

  const passed = batch.tasks.slice(0, count);
  const isCurrent = (await areUnchanged(passed)) && areQueued(job, batch.tasks);
  return transaction(() => {
    job.saveProgress({ batch: null });
    if (!isCurrent) return { commit: null };

    const failed = batch.tasks[count];
    if (failed !== undefined) leaveBatch(job, failed.id, 'the checks do not pass with it');
    for (const { id, commit } of passed) saveProgressOf(job, id, { mergeCommit: commit });
    return { commit: passed.at(-1)?.commit ?? null };
  });
}

/** Once a task has left the queue, nothing more is checked. */
function bisect(job: StageWork, { tasks, tip }: Batch): Promise<number> {
  return countMergeable(tasks.length, async (count) => {
    if (!areQueued(job, tasks)) return false;

    const firstFew = tasks.slice(0, count).map(({ id }) => getPlanTask(id));
    return checkBatch(job, firstFew, tasks[count - 1]?.commit ?? tip, tip).catch((error) => {
      // Cancelling one of its tasks cancels the batch's run.
      if (areQueued(job, tasks)) reportObstacle(job, error);
      return false;
    });
  });
}

/** The batch that a killed or paused scheduler had made. Its commits are used again, since runs have checked those. */
async function batchToResume(job: StageWork, tip: string): Promise<Batch | null> {
  const { batch } = job.progress;
  if (batch?.tip !== tip || !areQueued(job, batch.tasks)) return null;

  const isIntact = await isAncestor(job.project.root, tip, batch.tasks.at(-1)?.commit ?? tip);
  return isIntact && (await areUnchanged(batch.tasks)) ? batch : null;
}

/** Null unless another task can be merged with this one. */
async function newBatch(job: StageWork, tip: string): Promise<Batch | null> {
  await removeBatchWorktree(job.task, job.config);
  const others = chooseBatch(job.task, tasksOfPlan(job.task.planId));
  if (others.length === 0) return null;

  const reviewed: ReviewedTask[] = [];
  for (const task of [job.task, ...others]) {
    const head = await reviewedHeadOf(task);
    if (head !== null) reviewed.push({ task, head });
  }
  if (reviewed.length < 2 || reviewed[0]?.task.id !== job.task.id) return null;

  try {
    for (const one of reviewed) await publish(job, one);
    const batch = await combineTasks(job, reviewed, tip);
    const tried = batch.tasks.length === 0 ? reviewed.slice(0, 1) : reviewed;
    for (const { task } of tried)
      if (!batch.tasks.some(({ id }) => id === task.id)) leaveBatch(job, task.id, 'it does not merge cleanly');
    if (batch.tasks.length < 2) return null;

    job.saveProgress({ batch });
    return batch;
  } catch (error) {
    reportObstacle(job, error);
    job.saveProgress({ mergesAlone: true });
    return null;
  }
}

/** Null if the worktree is missing, is in use, or holds anything but the reviewed change. The task's own merge deals with that. */
async function reviewedHeadOf(task: PlanTask): Promise<string | null> {
  const worktree = worktreeOf(task);
  try {
    if (!isWorktree(worktree)) return null;
    await requireIdleTree(worktree);
    const head = await readHead(worktree);
    return task.progress.reviewed.includes(head ?? '') && (await isAsReviewed(task)) ? head : null;
  } catch (error) {
    if (error instanceof AgentctlError) return null;
    throw error;
  }
}

async function publish({ project }: StageWork, { task, head }: ReviewedTask): Promise<void> {
  if ((await resolveCommit(project.root, head)) === null) await openWorktree(task.id, project.root).publishCommit(head);
}

async function areUnchanged(tasks: Batch['tasks']): Promise<boolean> {
  for (const { id, head } of tasks) if ((await reviewedHeadOf(getPlanTask(id))) !== head) return false;
  return true;
}

function areQueued(job: StageWork, tasks: Batch['tasks']): boolean {
  return tasks.every(({ id }) => id === job.task.id || isQueued(getPlanTask(id)));
}

function leaveBatch(job: StageWork, id: string, why: string): void {
  saveProgressOf(job, id, { mergesAlone: true });
  job.observer.onMessage?.(`${id === job.task.id ? 'It' : labelOf(getPlanTask(id))} leaves the batch, since ${why}.`);
}

function saveProgressOf(job: StageWork, id: string, changes: Partial<Progress>): void {
  if (id === job.task.id) job.saveProgress(changes);
  else transaction(() => saveProgress(getPlanTask(id), changes));
}

/** Throws what must end the stage. */
function reportObstacle({ observer }: StageWork, error: unknown): void {
  const isObstacle = error instanceof AgentctlError && ![TASK_MOVED, 'CANCELLED'].includes(error.code);
  if (!isObstacle || observer.signal?.aborted) throw error;
  observer.onMessage?.(`The batch met an obstacle. ${error.code}: ${error.message}`);
}
