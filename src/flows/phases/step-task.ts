import { historyOf } from '../../attempts/history.ts';
import type { TaskHistory } from '../../attempts/task-state.ts';
import { uncommittedPaths } from '../../git/commit.ts';
import type { Observations } from '../../job/observations.ts';
import type { Decision } from '../../ledger/decisions.ts';
import { type RunRecord, runsOfTask } from '../../ledger/runs.ts';
import { tasksOfProject } from '../../ledger/tasks.ts';
import { observationsOf } from '../../runs/plan.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { namedByWorker } from '../../verdict/claims.ts';
import { recordFlowDecision } from '../runtime/cycles.ts';
import { type FileOwnership, ownershipOf } from './ownership.ts';
import { taskOf } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';

/* What the ledger knows of a step. */

export const PHASE_RUN = 'phase run';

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

/** Every run of the plan in this work tree, oldest first, also for steps that it no longer has. */
export function runsOfPlan(plan: Pick<PhasePlan, 'root' | 'dir'>): RunRecord[] {
  const { projectKey, phaseId } = taskOf(plan, { step: 0, name: '', status: '' });

  return tasksOfProject(projectKey)
    .filter((task) => task.phaseId === phaseId && task.taskId.startsWith(`${phaseId}-step`))
    .flatMap(({ ref }) => runsOfTask(ref))
    .filter(({ workspace }) => workspace === plan.root)
    .sort((one, other) => one.sequence - other.sequence);
}

export async function stepOwnership(plan: PhasePlan, step: Step): Promise<FileOwnership> {
  const { taskId } = taskOf(plan, step);
  const runs = runsOfPlan(plan).map((run) => ({
    ...withoutUsersEdits(observationsOf(run.id), plan.root),
    isOwn: run.taskId === taskId,
    cycle: run.cycle,
  }));
  const latest = findSnapshot(runs.findLast(({ isOwn }) => isOwn)?.snapshots.last ?? '');

  return ownershipOf(runs, {
    uncommitted: await uncommittedPaths(plan.root),
    stateOf: (path) => latest?.files.get(path),
  });
}

/** A violation that the worker did not name may be the user's edit. Once allowed it stays, but is not the step's to commit. */
function withoutUsersEdits(observations: Observations, root: string): Observations {
  const violations = new Set(pathsOf(observations.violations));
  if (violations.size === 0) return observations;

  const isNamed = namedByWorker(observations, root);
  const changes = observations.changes.filter((change) => !violations.has(change.path) || isNamed(change));
  return { ...observations, changes };
}
