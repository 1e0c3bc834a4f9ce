import { historyOf } from '../../attempts/history.ts';
import type { TaskHistory } from '../../attempts/task-state.ts';
import type { Decision } from '../../ledger/events.ts';
import { type RunRecord, runsOfTask } from '../../ledger/runs.ts';
import { tasksOfProject } from '../../ledger/tasks.ts';
import { FLOW_NAMES } from '../../runs/notes/notes.ts';
import { recordFlowDecision } from '../runtime/cycles.ts';
import { taskOf } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { phaseWorktree, usersTreeOf } from './worktree/record.ts';

/* What the ledger knows of a step. */

export const PHASE_RUN = FLOW_NAMES.phases;

export function stepHistory(plan: PhasePlan, step: Step): TaskHistory {
  return historyOf(taskOf(plan, step));
}

export function decideOnStep(
  plan: PhasePlan,
  step: Step,
  decision: Pick<Decision, 'kind' | 'note'> & Partial<Pick<Decision, 'by' | 'runId'>>,
): void {
  recordFlowDecision(taskOf(plan, step), { by: PHASE_RUN, ...decision });
}

/** Every run of the plan in this working tree, oldest first, also for steps that it no longer has. */
export function runsOfPlan(plan: Pick<PhasePlan, 'root' | 'dir'>): RunRecord[] {
  return runsIn([plan.root], plan);
}

/** Those in the user's working tree and those in the phase's worktree, whichever of the two the plan was read from. */
export function allRunsOfPlan({ root, dir }: Pick<PhasePlan, 'root' | 'dir'>): RunRecord[] {
  const users = usersTreeOf(root);
  return runsIn([users, phaseWorktree(users, dir).tree], { root: users, dir });
}

function runsIn(trees: string[], plan: Pick<PhasePlan, 'root' | 'dir'>): RunRecord[] {
  const { projectKey, phaseId } = taskOf(plan, { step: 0 });

  return tasksOfProject(projectKey)
    .filter((task) => task.phaseId === phaseId && task.taskId.startsWith(`${phaseId}-step`))
    .flatMap(({ ref }) => runsOfTask(ref))
    .filter(({ workspace }) => trees.includes(workspace))
    .sort((one, other) => one.sequence - other.sequence);
}
