import { isReadOnly } from '../contract/contract.ts';
import { hashesSealedAt } from '../ledger/artifacts.ts';
import { liveRuns, type RunRecord } from '../ledger/runs.ts';
import { findSnapshot } from '../workspace/snapshot/manifests.ts';
import { retakeSnapshot } from '../workspace/snapshot/take.ts';
import { readObservations } from './execution/observations.ts';
import { workChanges } from './execution/sort-changes.ts';
import { loadPlan, runPath } from './plan.ts';

/** Whether a sealed run's verdict no longer speaks of the workspace. When in doubt, it does not. */
export async function hasWorkspaceChanged(run: RunRecord): Promise<boolean> {
  const isAboutToChange = liveRuns().some((other) => other.workspace === run.workspace && !isReadOnly(other.taskType));
  if (isAboutToChange && isReadOnly(run.taskType)) return true;

  const { snapshots } = readObservations(runPath(run.id));
  const left = snapshots.last === undefined ? undefined : findSnapshot(snapshots.last);
  if (left === undefined) return true;

  return workChanges(left, await retakeSnapshot(left), { plan: loadPlan(run.id), hashesSealedAt }).length > 0;
}
