import fs from 'node:fs';
import { historyOf } from '../../../attempts/history.ts';
import { spareBytesOf } from '../../../checkout/spares.ts';
import type { Worktree } from '../../../checkout/worktree.ts';
import type { Config } from '../../../config/config.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { isLive, type RunRecord } from '../../../ledger/runs.ts';
import type { TaskName } from '../../../ledger/tasks.ts';
import { cancelRun } from '../../../runs/cancel.ts';
import { endTaskIfOpen } from '../../runtime/cycles.ts';
import { runTaskOf, SCHEDULER } from '../names.ts';
import { openWorktree, worktreeOf } from '../worktree/folder.ts';

/* A batch is combined and checked in a worktree of its own, which holds no work. It is named after the batch's first task. */

const folderNameOf = ({ id }: PlanTask) => `${id}-batch`;

export function batchWorktreeOf(first: PlanTask): Worktree {
  return openWorktree(folderNameOf(first), getProject(first.projectId).root);
}

export function batchRunTaskOf(first: PlanTask): TaskName {
  return { ...runTaskOf(first), taskId: `${first.taskId}.batch` };
}

export function batchRunsOf(first: PlanTask): RunRecord[] {
  const folder = worktreeOf({ id: folderNameOf(first) });
  return historyOf(batchRunTaskOf(first)).runs.filter(({ workspace }) => workspace === folder);
}

/** Stops the checks of any batch that the task is in. */
export async function cancelBatchRunsWith({ id, planId, status, progress }: PlanTask): Promise<void> {
  if (status === 'merged' || progress.reviewed.length === 0) return;

  const firsts = tasksOfPlan(planId).filter(({ progress }) => progress.batch?.tasks.some((task) => task.id === id));
  for (const first of firsts) await cancelBatchRuns(first);
}

async function cancelBatchRuns(first: PlanTask): Promise<void> {
  for (const run of batchRunsOf(first).filter(isLive)) await cancelRun(run.id);
}

export async function removeBatchWorktree(first: PlanTask, config: Config): Promise<void> {
  const checkout = batchWorktreeOf(first);
  if (!fs.existsSync(checkout.root)) return;

  await cancelBatchRuns(first);
  endTaskIfOpen(batchRunTaskOf(first), { kind: 'closed', by: SCHEDULER, note: null });
  await checkout.remove(spareBytesOf(config));
}
