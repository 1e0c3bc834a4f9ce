import { isAncestor } from '../../../git/history.ts';
import { transaction } from '../../../ledger/database.ts';
import { getPlanTask, notesOf, type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { endTaskIfOpen } from '../../runtime/cycles.ts';
import { move } from '../move.ts';
import { runTaskOf, SCHEDULER } from '../names.ts';
import { ownRuns, type StageWork } from '../stage-work.ts';
import { isQueued } from './due.ts';

/** To be called only once the plan's branch holds the commit, whoever put it there. */
export async function markMerged(job: StageWork, head: string, tip: string, others: PlanTask[]): Promise<void> {
  const { progress, worktree } = job;
  const isOwn = progress.mergeCommit !== null && (await isAncestor(worktree, progress.mergeCommit, tip));

  transaction(() => {
    job.move('merged', { mergeCommit: isOwn ? progress.mergeCommit : head });
    acceptWork(job.task);
    markBatchMerged(others);
  });
}

/** The tasks in the queue that a batch has taken onto the plan's branch. It is read from git, so a kill loses nothing. */
export async function mergedByBatch({ task, project }: StageWork, tip: string): Promise<PlanTask[]> {
  const found: PlanTask[] = [];
  const isHeld = async (commit?: string | null) => !!commit && (await isAncestor(project.root, commit, tip));

  for (const other of tasksOfPlan(task.planId).filter((one) => one.projectId === task.projectId && isQueued(one))) {
    const { mergeCommit, reviewed } = other.progress;
    if ((await isHeld(mergeCommit)) && (await isHeld(reviewed.at(-1)))) found.push(other);
  }
  return found;
}

/** Each passes through `merging`, so that its events are those of any merge. */
export function markBatchMerged(tasks: PlanTask[]): void {
  transaction(() => {
    for (const task of tasks.map(({ id }) => getPlanTask(id)).filter(isQueued))
      acceptWork(move(move(task, 'merging'), 'merged'));
  });
}

function acceptWork(task: PlanTask): void {
  const approval = notesOf(task.id).findLast(({ action }) => action === 'approve');
  const passed = ownRuns(task).findLast(({ taskType, deliverable }) => taskType === task.spec.taskType && deliverable);
  const decision = { by: approval?.by ?? SCHEDULER, note: approval?.text ?? null, runId: passed?.id ?? null };
  endTaskIfOpen(runTaskOf(task), { kind: 'accepted', ...decision });
}
