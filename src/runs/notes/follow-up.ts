import { isWorkspaceRun, type TaskHistory } from '../../attempts/task-state.ts';
import type { Note } from '../../job/job.ts';
import type { RunPlan } from '../../job/plan.ts';
import type { Change } from '../../snapshot/snapshot.ts';
import { runsSinceAccepted } from '../run-of-task.ts';
import { observationsOf } from '../stored-run.ts';
import { isWorkOlderThan } from './notes.ts';

/** What workers have changed since the task's work last passed, if a follow-up has asked for more than that work. */
export function changesForFollowUp(plan: RunPlan, history: TaskHistory, notes: Note[]): Change[] | undefined {
  const followUp = notes.findLast(({ kind }) => kind === 'follow-up');
  if (followUp === undefined || plan.purpose !== 'work' || plan.contract.taskType !== 'implementation')
    return undefined;

  const runs = runsSinceAccepted(history).filter((run) => isWorkspaceRun(run) && run.id !== plan.runId);
  const passed = runs.findLast(({ deliverable }) => deliverable);
  if (passed === undefined || !isWorkOlderThan(history, passed, followUp)) return undefined;
  return runs.filter(({ sequence }) => sequence > passed.sequence).flatMap(({ id }) => observationsOf(id).changes);
}
