import type { Config } from '../../../config/config.ts';
import type { PlanTask, Status, TaskNote } from '../../../ledger/pipeline/tasks.ts';
import { refusal, usageError } from '../../../system/errors.ts';
import { currentUser } from '../../../system/home.ts';
import { holdCodeOf } from '../../runtime/decisions.ts';
import { CHANGED_OUTSIDE_CONFLICT, heldChangesOf } from '../conflicts/held.ts';
import { labelOf } from '../names.ts';
import {
  awaitsApproval,
  hasEnded,
  hasEndedUnmerged,
  hasFailedAtRevisionLimit,
  isActive,
  isAtRevisionLimit,
  kindOf,
  MOST_RETRIES,
  MOST_REVISIONS,
} from '../states.ts';

type TaskState = Pick<PlanTask, 'status' | 'progress'>;

const isIn =
  (...statuses: Status[]) =>
  (task: TaskState) =>
    statuses.includes(task.status);
/** Blocked by something other than the tasks before it. */
export const isBlockedOnPerson = ({ status, progress }: TaskState) =>
  status === 'blocked' && progress.blocker !== 'dependencies';

/** What may be done to a task, and when. */
const ACTIONS = {
  approve: (task: TaskState) => awaitsApproval(task) || task.progress.isFulfilled || heldChangesOf(task) !== null,
  'request-changes': (task: TaskState) => kindOf(task) === 'waiting' || hasFailedAtRevisionLimit(task),
  resolve: isIn('escalated', 'merge_conflict', 'merge_incomplete'),
  'skip-qa': isIn('qa_failed'),
  answer: (task: TaskState) => isBlockedOnPerson(task) && task.progress.blocker === 'question',
  pause: isActive,
  resume: (task: TaskState) => task.status === 'paused' || isBlockedOnPerson(task),
  stop: isActive,
  retry: (task: TaskState) => hasEndedUnmerged(task) || isBlockedOnPerson(task),
  cancel: (task: TaskState) => !hasEnded(task),
};
export type PlanTaskAction = keyof typeof ACTIONS;

export const ACTION_NAMES = Object.keys(ACTIONS).filter((name): name is PlanTaskAction => name in ACTIONS);

export interface ActionRequest {
  action: PlanTaskAction;
  /** Words for the task's later workers, such as the changes that are asked for. By default, the actor's reason. */
  text?: string | undefined;
  /** Lets a person retry once more than the cap allows. */
  force?: boolean | undefined;
}

export const RESOLUTIONS = ['approve', 'request_changes', 'review', 'cancel'] as const;

const ACTION_OF_RESOLUTION: Record<(typeof RESOLUTIONS)[number], PlanTaskAction> = {
  approve: 'approve',
  request_changes: 'request-changes',
  review: 'resolve',
  cancel: 'cancel',
};

/** The action that `pipeline resolve` stands for. An escalated task needs a resolution. A failed merge takes only words. */
export function resolutionRequest(task: PlanTask, resolution: string | undefined): ActionRequest {
  requireAllowedState(task, 'resolve');
  const word = RESOLUTIONS.find((known) => known === resolution?.replace('-', '_'));
  if (task.status === 'escalated') {
    if (word !== undefined) return { action: ACTION_OF_RESOLUTION[word] };
    const hint = `Give one of: ${RESOLUTIONS.join(', ')}.`;
    throw usageError('USAGE', `${labelOf(task)} is escalated, and needs a resolution.`, hint);
  }

  if (word === undefined) return { action: 'resolve', text: resolution };
  if (word === 'approve' && heldChangesOf(task) !== null) return { action: 'approve' };
  const hint = `Allowed now: ${allowedActions(task).join(', ')}.`;
  throw refusal('WRONG_STATE', `${labelOf(task)} is ${task.status}, not escalated.`, hint);
}

export function allowedActions(task: TaskState): PlanTaskAction[] {
  return ACTION_NAMES.filter((action) => ACTIONS[action](task));
}

export function requireAllowedState(task: PlanTask, action: PlanTaskAction): void {
  if (ACTIONS[action](task)) return;

  const keepsContext = action === 'retry' && ['paused', 'merge_conflict', 'merge_incomplete'].includes(task.status);
  throw refusal(
    'WRONG_STATE',
    `${labelOf(task)} is ${task.status}, so ${action} is not possible${keepsContext ? ': it would lose its context' : ''}.`,
    `Allowed now: ${[...allowedActions(task), 'note'].join(', ')}.`,
  );
}

/** Throws if only a person may do this and the actor is an agent, or if a retry needs `force`. */
export function requireAuthority(task: PlanTask, { action, force }: ActionRequest, { via }: Actor, config: Config) {
  const { escalations, approval } = config.pipeline;
  const isAgent = via === 'mcp';
  const needsPerson = (why: string, hint = `Hand it to a person: agentctl pipeline show ${task.id}`) =>
    refusal('NEEDS_PERSON', `${labelOf(task)} needs a person: ${why}.`, hint);

  // The board has no --force: a person has confirmed the retry in its dialog.
  const isForced = via === 'board' || (!isAgent && force);
  if (action === 'retry' && hasEndedUnmerged(task) && task.progress.retries >= MOST_RETRIES && !isForced) {
    const hint = `A person who has looked into it can run: agentctl pipeline retry ${task.id} --force`;
    throw needsPerson(`it has been retried ${MOST_RETRIES} times`, hint);
  }
  if (!isAgent) return;

  if (action === 'skip-qa') throw needsPerson('only a person may skip QA');
  if (action === 'request-changes' && isAtRevisionLimit(task))
    throw needsPerson(`it has had ${MOST_REVISIONS} revisions that no person asked for`);
  if (task.status === 'escalated' || (action === 'approve' && heldChangesOf(task) !== null)) {
    if (escalations !== 'delegated') throw needsPerson('`pipeline.escalations` is not "delegated"');
  } else if ((action === 'approve' || action === 'request-changes') && approval === 'human') {
    throw needsPerson('`pipeline.approval` is "human"');
  }
}

/** Throws if the action needs a reason, and has none. */
export function requireReason(task: PlanTask, action: PlanTaskAction, { via }: Actor, reason: string | null): void {
  if (reason !== null) return;

  if (via === 'mcp') {
    const hint = 'Pass `reason`, or call v1_create_task_note first.';
    throw refusal('REASON_REQUIRED', `Nothing is on record as to why ${labelOf(task)} needs this.`, hint);
  }
  const holdOnChange = awaitsApproval(task) ? holdCodeOf(task.progress.reason) : undefined;
  const hold = heldChangesOf(task) === null ? holdOnChange : CHANGED_OUTSIDE_CONFLICT;
  if (action === 'approve' && hold !== undefined) {
    const hint = 'If you have looked at that and it is right, say why with --reason.';
    throw refusal(hold, task.progress.reason ?? '', hint);
  }
}

/** Who decides on a task, by which way, and why. On the command line and the board it is a person. */
export interface Actor {
  by: string;
  via: TaskNote['via'];
  reason?: string | undefined;
}

/** Whoever typed the command, unless `by` names somebody else. */
export function personAtTerminal(reason?: string, by = currentUser()): Actor {
  return { by, via: 'cli', reason };
}
