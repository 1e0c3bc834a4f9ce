import { rivalsOf } from '../../ledger/goals.ts';
import { isLocked, type Lock, tryLock } from '../../ledger/locks.ts';
import { getTask, type TaskName, type TaskRecord } from '../../ledger/tasks.ts';
import type { AgentctlError } from '../../system/errors.ts';
import { flowLockName, lockFlow } from './lock.ts';

/* How other commands see that a solve is at work on a task, and how they ask it to stop. */

const subjectOf = ({ projectKey, phaseId, taskId }: TaskName) => JSON.stringify({ projectKey, phaseId, taskId });

export const lockForSolving = (task: TaskName, busy: () => AgentctlError): Lock =>
  lockFlow('solve', subjectOf(task), busy);

export const isBeingSolved = (task: TaskName): boolean => isLocked(flowLockName('solve', subjectOf(task)));

/** Whether a solve is at work on this task, or on another of its race. */
export const isGoalBeingSolved = (task: TaskRecord): boolean =>
  [task, ...rivalsOf(task).map(getTask)].some(isBeingSolved);

/** The request is a lock, so it cannot outlast its command and stop a later solve. Undefined if another command has it. */
export const lockForCancelling = (task: TaskName): Lock | undefined => tryLock(flowLockName('cancel', subjectOf(task)));

export const isBeingCancelled = (task: TaskName): boolean => isLocked(flowLockName('cancel', subjectOf(task)));
