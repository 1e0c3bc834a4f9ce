import { hashesSealedAt } from '../../ledger/artifacts.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { readObservations } from '../../runs/execution/observations.ts';
import { pathKinds } from '../../runs/execution/sort-changes.ts';
import { loadPlan, runPath } from '../../runs/plan.ts';
import { compareIndexes } from '../../workspace/restore-index.ts';
import { compareSnapshots } from '../../workspace/snapshot/compare.ts';
import { loadSnapshot } from '../../workspace/snapshot/manifests.ts';
import { type Change, isSameState, ownRepository, pathsOf, reversed } from '../../workspace/snapshot/snapshot.ts';
import type { Reversal } from './reversal.ts';

/** What an undo sets out to do, before it has looked at the workspace. */
export interface Wishes extends Reversal {
  /** Brought back if nobody has touched them since, and otherwise passed over without refusing the rest. */
  ifUntouched: Change[];
  /** The commit that HEAD was on before the run, if the run moved it. */
  formerHead: string | null;
}

/** Everything that the worker changed, and whatever else existed before the run and was rewritten or lost in it. */
export async function wishesFor(run: RunRecord, violationsOnly: boolean): Promise<Wishes> {
  const { snapshots, changes, violations } = readObservations(runPath(run.id));
  if (snapshots.before === undefined || snapshots.last === undefined)
    return { files: [], index: [], ifUntouched: [], formerHead: null };

  const [before, last] = [loadSnapshot(snapshots.before), loadSnapshot(snapshots.last)];
  const index = (await compareIndexes(before, last)).map(reversed);
  const [was, is] = [ownRepository(before)?.head, ownRepository(last)?.head];
  const formerHead = was !== is ? (was ?? null) : null;

  if (violationsOnly) {
    const files = violations.map(({ path, original, left }) => ({ path, before: left, after: original }));
    const paths = new Set(pathsOf(files));
    return {
      files: files.filter((change) => !isSameState(change.before, change.after)),
      index: index.filter(({ path }) => paths.has(path)),
      ifUntouched: [],
      formerHead,
    };
  }

  const { isPaperwork } = pathKinds({ plan: loadPlan(run.id), hashesSealedAt }, [before, last]);
  const byWorker = new Set(pathsOf(changes).filter((path) => !isPaperwork(path) || !before.files.has(path)));
  const all = compareSnapshots(before, last).map(reversed);

  return {
    files: all.filter(({ path }) => byWorker.has(path)),
    index,
    ifUntouched: all.filter(({ path, after }) => !byWorker.has(path) && after !== null),
    formerHead,
  };
}
