import { isWorkspaceRun, lastWork, type TaskHistory } from '../attempts/task-state.ts';
import { isCombinedCheck } from '../job/plan.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { loadPlan, observationsOf } from './stored-run.ts';

/*
 * Which of a task's runs its name stands for. That is the latest, but a command that acts on the work passes over runs
 * that only looked at it, such as a review.
 */

/** Undefined leaves it at the latest run. */
export type RunChoice = (history: TaskHistory) => RunRecord | undefined;

/** The run that was accepted, or else the last one to work on the code or to check it. For accept, report, recheck and diff. */
export const runWithTheWork: RunChoice = (history) =>
  acceptedRun(history) ??
  history.runs.findLast((run) => isWorkspaceRun(run) && !isCheckByAccept(run) && !hasLeftNoTrace(run));

/** The run whose failure the next worker should hear of. After a validation, it is the work that needs another attempt. */
export const runToRetry: RunChoice = ({ runs }) => {
  const isPassedOver = (run: RunRecord) =>
    run.purpose === 'recheck' && (run.errorCode === 'CANCELLED' || isCombinedCheck(loadPlan(run.id)));
  const last = runs.findLast((run) => isWorkspaceRun(run) && !isPassedOver(run));
  const hasValidated = last?.taskType === 'validation' && (last.deliverable || last.errorCode === 'CHECK_FAILED');
  return (hasValidated && lastWork(runs)) || last;
};

export function acceptedRun({ runs, decisions }: TaskHistory): RunRecord | undefined {
  const last = decisions.at(-1);
  return last?.kind === 'accepted' ? runs.find(({ id }) => id === last.runId) : undefined;
}

/** The runs whose work has not been accepted. */
export function runsSinceAccepted({ runs, decisions }: TaskHistory): RunRecord[] {
  const accepted = decisions.findLast(({ kind }) => kind === 'accepted');
  return runs.filter(({ sequence }) => sequence > (accepted?.afterSequence ?? 0));
}

function isCheckByAccept({ id, purpose }: RunRecord): boolean {
  const plan = purpose === 'recheck' ? loadPlan(id) : undefined;
  return plan !== undefined && (isCombinedCheck(plan) || plan.recheck?.beforeAccepting !== undefined);
}

/** It ended before it saw the workspace, or was cancelled before it changed a file. */
function hasLeftNoTrace(run: RunRecord): boolean {
  if (isLive(run)) return false;

  const { snapshots, changes } = observationsOf(run.id);
  return snapshots.last === undefined || (run.errorCode === 'CANCELLED' && changes.length === 0);
}
