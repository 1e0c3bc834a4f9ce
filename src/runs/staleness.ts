import { isReadOnly } from '../contract/contract.ts';
import { hashesSealedAt } from '../ledger/artifacts.ts';
import { liveRuns, type RunRecord } from '../ledger/runs.ts';
import { findSnapshot } from '../workspace/snapshot/manifests.ts';
import { ownRepository } from '../workspace/snapshot/snapshot.ts';
import { retakeSnapshot } from '../workspace/snapshot/take.ts';
import { readObservations } from './execution/observations.ts';
import { sortChanges, workChanges } from './execution/sort-changes.ts';
import { loadPlan, runPath } from './plan.ts';
import { checkSealedFiles } from './sealed.ts';

/** Whether a sealed run's verdict no longer speaks of the workspace. In doubt, the answer is yes. */
export async function hasWorkspaceChanged(run: RunRecord): Promise<boolean> {
  const { snapshots } = readObservations(runPath(run.id));
  const left = snapshots.last === undefined ? undefined : findSnapshot(snapshots.last);
  if (left === undefined) return true;

  const now = await retakeSnapshot(left);
  const context = { plan: loadPlan(run.id), hashesSealedAt };
  if (workChanges(left, now, context).length > 0) return true;
  if (!isReadOnly(run.taskType)) return false;

  // These run afresh instead of being refused, so any reason at all will do.
  return (
    sortChanges(left, now, context).ignored.length > 0 ||
    (run.taskType === 'review' && ownRepository(left)?.head !== ownRepository(now)?.head) ||
    liveRuns().some((other) => other.workspace === run.workspace && !isReadOnly(other.taskType)) ||
    checkSealedFiles(run).some(({ state }) => state === 'missing')
  );
}
