import type { RunRecord } from '../../ledger/runs.ts';
import type { Reversal } from '../../ledger/undos.ts';
import { ruleContextOf } from '../../runs/earlier-work.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { compareSnapshots } from '../../snapshot/compare.ts';
import { loadSnapshot } from '../../snapshot/manifests.ts';
import { type GitStateChange, restorableStateOf } from '../../snapshot/restore-git-state.ts';
import { compareIndexes } from '../../snapshot/restore-index.ts';
import { type Change, isSameState, ownRepository, pathsOf, reversed, type Snapshot } from '../../snapshot/snapshot.ts';
import { pathRules } from '../../verdict/path-rules.ts';
import type { HeadPosition } from './git-plan.ts';

/** What an undo intends to do, before that has been compared with the workspace. */
export interface UndoPlan extends Reversal {
  /** Brought back if nobody has touched them since, and otherwise passed over without refusing the rest. */
  ifUntouched: Change[];
  /** With `--violations`: the only paths that go back. */
  onlyPaths: string[] | null;
  /** The repositories as the run found them. Committed content is fetched from there, also if the run broke one. */
  sources?: Pick<Snapshot, 'repositories'>;
  /** Of a run whose snapshots are too old to hold more of git's state. */
  heads?: { original: HeadPosition; left: HeadPosition } | undefined;
}

/** An undo is taken back by doing the opposite of all that it did. */
export function planUndoOfUndo({ files, index, repositories }: Reversal): UndoPlan {
  const opposite = { files: files.map(reversed), index: index.map(reversed), repositories: repositories.map(reversed) };
  return { ...opposite, ifUntouched: [], onlyPaths: null };
}

/** Everything that the worker changed, and whatever else existed before the run and was rewritten or lost in it. */
export async function planUndo(run: RunRecord, violationsOnly: boolean): Promise<UndoPlan> {
  const { snapshots, changes, violations } = observationsOf(run.id);
  if (snapshots.before === undefined || snapshots.last === undefined)
    return planUndoOfUndo({ files: [], index: [], repositories: [] });

  const [before, last] = [loadSnapshot(snapshots.before), loadSnapshot(snapshots.last)];
  const index = (await compareIndexes(before, last)).map(reversed);
  const repositories = gitStateChanges(last, before);
  const [original, left] = [ownRepository(before), ownRepository(last)];
  const heads = original && left && original.gitState === undefined ? { original, left } : undefined;

  const common = { index, repositories, ifUntouched: [], onlyPaths: null, sources: before, heads };

  if (violationsOnly) {
    const files = violations.map(({ path, original, left }) => ({ path, before: left, after: original }));
    const paths = new Set(pathsOf(files));
    const due = files.filter((change) => !isSameState(change.before, change.after));
    return { ...common, files: due, index: index.filter(({ path }) => paths.has(path)), onlyPaths: [...paths] };
  }

  const { isAgentctlFile } = pathRules(ruleContextOf(loadPlan(run.id)), [before, last]);
  const byWorker = new Set(pathsOf(changes).filter((path) => !isAgentctlFile(path) || !before.files.has(path)));
  const all = compareSnapshots(before, last).map(reversed);

  const ifUntouched = all.filter(({ path, after }) => !byWorker.has(path) && after !== null);
  return { ...common, files: all.filter(({ path }) => byWorker.has(path)), ifUntouched };
}

function gitStateChanges(from: Snapshot, to: Snapshot): GitStateChange[] {
  return from.repositories.flatMap((repository) => {
    const before = restorableStateOf(repository);
    const after = restorableStateOf(to.repositories.find(({ folder }) => folder === repository.folder));
    return before && after ? { before, after } : [];
  });
}
