import { isReadOnly } from '../contract/contract.ts';
import { liveRuns, type RunRecord } from '../ledger/runs.ts';
import { changedOnlyInLineEndings } from '../snapshot/line-endings.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { ownRepository, pathsOf } from '../snapshot/snapshot.ts';
import { retakeSnapshot } from '../snapshot/take.ts';
import { classifyChanges, workChanges } from '../verdict/changes.ts';
import { ruleContextOf } from './earlier-work.ts';
import { checkSealedFiles, isTidiedAway } from './sealed.ts';
import { loadPlan, observationsOf } from './stored-run.ts';

/**
 * The watched files that are not as a run left them, and those of them in which only line endings differ.
 * Undefined if it has no snapshot to compare with.
 */
export async function changesSinceRun(run: RunRecord) {
  const compared = await compareWithNow(run);
  if (compared === undefined) return undefined;

  const changes = workChanges(compared.left, compared.now, compared.context);
  return { files: pathsOf(changes), lineEndingsOnly: changedOnlyInLineEndings(changes, compared.now) };
}

/** Whether the workspace has changed since a sealed run judged it. In doubt, the answer is yes. */
export async function hasWorkspaceChanged(run: RunRecord): Promise<boolean> {
  const compared = await compareWithNow(run);
  if (compared === undefined) return true;

  const { left, now, context } = compared;
  if (workChanges(left, now, context).length > 0) return true;
  if (!isReadOnly(run.taskType)) return false;

  // A stale read-only run is repeated, not refused, so even a slight reason is enough.
  return (
    classifyChanges(left, now, context).ignored.length > 0 ||
    (run.taskType === 'review' && ownRepository(left)?.head !== ownRepository(now)?.head) ||
    liveRuns().some((other) => other.workspace === run.workspace && !isReadOnly(other.taskType)) ||
    isTidiedAway(run) ||
    checkSealedFiles(run).some(({ state }) => state === 'missing')
  );
}

async function compareWithNow(run: RunRecord) {
  const { snapshots } = observationsOf(run.id);
  const left = snapshots.last === undefined ? undefined : findSnapshot(snapshots.last);
  return left && { left, now: await retakeSnapshot(left), context: ruleContextOf(loadPlan(run.id)) };
}
