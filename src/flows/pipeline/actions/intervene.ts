import { mergeHead } from '../../../git/merge.ts';
import { requireIdleTree } from '../../../git/require-idle.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { transaction } from '../../../ledger/database.ts';
import { insertNote, type Note, notesOf } from '../../../ledger/pipeline/notes.ts';
import { getPlan } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { getPlanTask } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { refusal, usageError } from '../../../system/errors.ts';
import type { Actor } from '../actor.ts';
import { liveNamesakeOf } from '../find.ts';
import { move, unmoved } from '../move.ts';
import { labelOf } from '../names.ts';
import { wakeCourier } from '../outbox/courier.ts';
import { configOf } from '../projects.ts';
import { wakeScheduler } from '../scheduler-lock.ts';
import { isDead, refuseUnlessOpen, VOIDED } from '../states.ts';
import { isAsReviewed } from '../worktree/edits.ts';
import { worktreeOf } from '../worktree/place.ts';
import { cancelRunsOf, closeRunTasks } from '../worktree/tidy.ts';
import { moveFor } from './moves.ts';
import { checkAuthority, checkGrounds, checkState, type Request } from './rules.ts';

/** An intervention, whole: the checks that need git, the move, the end of any live run, and a scheduler to go on. */
export async function act(task: PlanTask, request: Request, actor: Actor): Promise<PlanTask> {
  refuseIfNested('decide on a task');
  const { action } = request;
  checkState(action === 'approve' ? unmoved(task) : task, action);
  checkAuthority(task, request, actor, configOf(getProject(task.projectId)).pipeline);

  if (action === 'resolve') await refuseOpenOperation(task);
  if (action === 'approve' && (await voidIfEdited(task))) {
    await wakeFor(task, actor);
    const hint = 'It goes back to be checked and reviewed. Approve it after that.';
    throw refusal('APPROVAL_VOID', `${labelOf(task)} was not approved. ${VOIDED}`, hint);
  }

  const moved = intervene(task, request, actor);
  if (action === 'pause' || action === 'stop' || action === 'cancel') await cancelRunsOf(moved);
  if (isDead(getPlanTask(task.id))) closeRunTasks(moved);
  await wakeFor(moved, actor);
  return moved;
}

/** Records who decided what and why, and moves the task, in one transaction. */
export function intervene(seen: PlanTask, request: Request, actor: Actor): PlanTask {
  const { pipeline: settings } = configOf(getProject(seen.projectId));

  return transaction(() => {
    // A decision is about what its maker saw. An order to stop holds whatever the task is doing by now.
    const task = ['pause', 'stop', 'cancel'].includes(request.action) ? getPlanTask(seen.id) : unmoved(seen);
    const text = request.text?.trim() || actor.reason?.trim() || null;
    const grounds = actor.reason?.trim() || text || (freshNote(task, actor)?.text ?? null);

    checkState(task, request.action);
    checkAuthority(task, request, actor, settings);
    checkGrounds(task, request, actor, grounds, text);
    if (request.action === 'retry') refuseUnlessOpen(getPlan(task.planId));
    if (isDead(task)) refuseBesideNamesake(task);

    const { to, changes } = moveFor(task, request, text, grounds);
    const record = [...new Set([grounds, text].filter(Boolean))].join('\n') || null;
    insertNote({
      taskId: task.id,
      version: task.version,
      action: request.action,
      by: actor.by,
      via: actor.via,
      text: record,
    });
    return move(task, to, changes);
  });
}

export function addNote(task: PlanTask, text: string, { by, via }: Actor): void {
  refuseIfNested('note on a task');
  if (text.trim() === '') throw usageError('USAGE', 'The note is empty.', 'Say what you saw, and what you mean to do.');
  insertNote({ taskId: task.id, version: task.version, action: 'note', by, via, text: text.trim() });
}

/** Sends a task that waits for approval back to review if its change is no longer the reviewed one. Says whether it did. */
export async function voidIfEdited(task: PlanTask): Promise<boolean> {
  const isWaiting = task.status === 'review_passed' || task.status === 'escalated';
  const hasNoReview = task.progress.reviewed.length === 0;
  // The branch outlives a worktree that somebody has deleted, and is compared again before the merge.
  if (!isWaiting || (!hasNoReview && (!isWorktree(worktreeOf(task)) || (await isAsReviewed(task))))) return false;

  move(task, 'pending_review', { reason: VOIDED });
  return true;
}

/** On the command line, starting the scheduler is left to the person. */
export async function wakeFor({ projectId }: Pick<PlanTask, 'projectId'>, { via }: Actor): Promise<void> {
  wakeCourier();
  if (via !== 'cli') await wakeScheduler(projectId);
}

/** One that came through the same door since the last intervention, and so has not yet served as grounds. */
function freshNote({ id }: PlanTask, { via }: Actor): Note | undefined {
  const last = notesOf(id).findLast((note) => note.via === via || note.action !== 'note');
  return last?.action === 'note' ? last : undefined;
}

function refuseBesideNamesake(task: PlanTask): void {
  const namesake = liveNamesakeOf(task);
  if (namesake === undefined) return;
  throw refusal(
    'TASK_DUPLICATE',
    `${labelOf(task)} has been scheduled again, as ${labelOf(namesake)}.`,
    'Go on with that one, or cancel it first.',
  );
}

async function refuseOpenOperation(task: PlanTask): Promise<void> {
  const worktree = worktreeOf(task);
  if (!isWorktree(worktree)) return;
  if ((await mergeHead(worktree)) === null) return requireIdleTree(worktree);

  throw refusal(
    'MERGE_OPEN',
    `A merge is still open in ${worktree}.`,
    'Conclude it with `git commit`, or `git merge --abort`.',
  );
}
