import { mergeHead } from '../../../git/merge.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { transaction } from '../../../ledger/database.ts';
import { getPlan, type Plan, updatePlan } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import {
  getPlanTask,
  insertNote,
  notesOf,
  type PlanTask,
  type TaskNote,
  tasksOfPlan,
} from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { isAutomaticReason } from '../../../runs/notes/notes.ts';
import { unique } from '../../../system/collections.ts';
import { refusal, usageError, type Warning } from '../../../system/errors.ts';
import { cancelRunsOf, closeRunTasks, removeWorktreeIfSafe } from '../clean-up.ts';
import { refuseKeepingOverOwnWork } from '../conflicts/keep.ts';
import { emit } from '../events.ts';
import { unendedTaskOfSameName } from '../find.ts';
import { wakeIdeationLoop } from '../ideation/loop.ts';
import { withdrawPartialLanding } from '../landing/left-out.ts';
import { move, requireUnmoved } from '../move.ts';
import { labelOf } from '../names.ts';
import { wakeWebhookSender } from '../outbox/webhook-sender.ts';
import { configOf } from '../projects.ts';
import { removeHoldoutCopies } from '../rooted.ts';
import { wakeScheduler } from '../scheduler-lock.ts';
import { awaitsApproval, CHANGED_SINCE_REVIEW, hasEnded, hasEndedUnmerged, refuseUnlessOpen } from '../states.ts';
import { isAsReviewed } from '../worktree/files.ts';
import { worktreeOf } from '../worktree/folder.ts';
import { moveFor } from './moves.ts';
import {
  type ActionRequest,
  type Actor,
  type PlanTaskAction,
  requireAllowedState,
  requireAuthority,
  requireReason,
} from './rules.ts';

const STOPPING: PlanTaskAction[] = ['pause', 'stop', 'cancel'];

/** Does the checks that need git, moves the task, cancels its live run if need be, and wakes the scheduler. */
export async function actOnPlanTask(task: PlanTask, request: ActionRequest, actor: Actor): Promise<PlanTask> {
  refuseIfNested('decide on a task');
  const { action } = request;
  requireAllowedState(action === 'approve' ? requireUnmoved(task) : task, action);
  requireAuthority(task, request, actor, configOf(getProject(task.projectId)));

  if (action === 'resolve') await refuseOpenOperation(task);
  if (action === 'approve') await refuseKeepingOverOwnWork(task);
  if (action === 'approve' && (await reviewAgainIfEdited(task))) {
    await wakeAfterAction(task, actor);
    const hint = 'It goes back to be checked and reviewed. Approve it after that.';
    throw refusal('APPROVAL_VOID', `${labelOf(task)} was not approved. ${CHANGED_SINCE_REVIEW}`, hint);
  }

  const moved = recordAction(task, request, actor);
  if (STOPPING.includes(action)) await cancelRunsOf(moved);
  if (hasEndedUnmerged(getPlanTask(task.id))) closeRunTasks(moved);
  await wakeAfterAction(moved, actor);
  return moved;
}

/** Records who decided what and why, and moves the task, in one transaction. */
export function recordAction(seen: PlanTask, request: ActionRequest, actor: Actor): PlanTask {
  const { action } = request;
  const config = configOf(getProject(seen.projectId));

  return transaction(() => {
    // A decision is refused if the task has moved since the actor saw it. An order to stop applies in any case.
    const task = STOPPING.includes(action) ? getPlanTask(seen.id) : requireUnmoved(seen);
    const text = request.text?.trim() || actor.reason?.trim() || null;
    const reason = actor.reason?.trim() || text || (unusedNote(task, actor)?.text ?? null);

    requireAllowedState(task, action);
    requireAuthority(task, request, actor, config);
    if (text === null && (action === 'request-changes' || action === 'answer'))
      throw usageError('USAGE', `${action} needs words for the worker.`, 'Say what is to be done.');
    requireReason(task, action, actor, reason);
    if (hasEndedUnmerged(task)) {
      refuseUnlessOpen(getPlan(task.planId));
      refuseIfScheduledAgain(task);
      if (task.progress.isLeftOut) withdrawPartialLanding(task.planId);
    }

    const isByPerson = actor.via !== 'mcp';
    // An agent must always give a reason, so only its text is an instruction.
    const instructsWorker = isByPerson ? text !== null && !isAutomaticReason(text) : Boolean(request.text?.trim());
    const { to, changes } = moveFor(task, action, { text, reason, isByPerson, instructsWorker });
    recordNote(task, action, actor, unique([reason, text].filter(Boolean)).join('\n') || null);
    return move(task, to, changes);
  });
}

export function addNote(task: PlanTask, text: string, actor: Actor): void {
  refuseIfNested('note on a task');
  if (text.trim() === '') throw usageError('USAGE', 'The note is empty.', 'Say what you saw, and what you mean to do.');
  recordNote(task, 'note', actor, text.trim());
}

export function recordNote({ id, version }: PlanTask, action: string, { by, via }: Actor, text: string | null): void {
  insertNote({ taskId: id, version, action, by, via, text });
}

/** Sends a task that waits for approval back to review if its change is no longer the reviewed one. Says whether it did. */
export async function reviewAgainIfEdited(task: PlanTask): Promise<boolean> {
  if (!awaitsApproval(task)) return false;
  // The branch outlives a worktree that somebody has deleted, and is compared again before the merge.
  if (task.progress.reviewed.length > 0 && (!isWorktree(worktreeOf(task)) || (await isAsReviewed(task)))) return false;

  move(task, 'pending_review', { reason: CHANGED_SINCE_REVIEW });
  return true;
}

/** On the command line, starting the scheduler is left to the person. */
export async function wakeAfterAction({ projectId }: Pick<PlanTask, 'projectId'>, { via }: Actor): Promise<void> {
  wakeWebhookSender();
  if (via !== 'cli') await wakeScheduler(projectId);
}

/** The actor's note since the last action, if any. It can serve as the reason for the next action. */
function unusedNote({ id }: PlanTask, { via }: Actor): TaskNote | undefined {
  const last = notesOf(id).findLast((note) => note.via === via || note.action !== 'note');
  return last?.action === 'note' ? last : undefined;
}

function refuseIfScheduledAgain(task: PlanTask): void {
  const duplicate = unendedTaskOfSameName(task);
  if (duplicate === undefined) return;
  const hint = 'Go on with that one, or cancel it first.';
  throw refusal('TASK_DUPLICATE', `${labelOf(task)} has been scheduled again, as ${labelOf(duplicate)}.`, hint);
}

async function refuseOpenOperation(task: PlanTask): Promise<void> {
  const worktree = worktreeOf(task);
  if (!isWorktree(worktree)) return;
  if ((await mergeHead(worktree)) === null) return requireIdleTree(worktree);

  const hint = 'Conclude it with `git commit`, or `git merge --abort`.';
  throw refusal('MERGE_OPEN', `A merge is still open in ${worktree}.`, hint);
}

/** Gives a plan up. What was merged stays on its branch, and a worktree with uncommitted work stays too. */
export async function closePlan({ id }: Plan, actor: Actor): Promise<{ plan: Plan; warnings: Warning[] }> {
  refuseIfNested('close a plan');

  transaction(() => {
    const plan = getPlan(id);
    if (plan.state === 'closed') return;
    refuseUnlessOpen(plan);

    const withReason = { ...actor, reason: actor.reason ?? 'The plan was closed.' };
    for (const task of tasksOfPlan(id)) if (!hasEnded(task)) recordAction(task, { action: 'cancel' }, withReason);
    updatePlan(id, { state: 'closed' });
    emit('plan:closed', { plan }, { by: actor.by, reason: actor.reason ?? null });
  });
  wakeWebhookSender();
  if (getPlan(id).origin === 'idea') await wakeIdeationLoop(id);

  const warnings: Warning[] = [];
  for (const task of tasksOfPlan(id)) {
    await cancelRunsOf(task);
    closeRunTasks(task);
    warnings.push(...(await removeWorktreeIfSafe(task, configOf(getProject(task.projectId)))));
  }
  removeHoldoutCopies(id);
  return { plan: getPlan(id), warnings };
}
