import { getRun, type RunRecord, runsWithPrefix } from '../../ledger/runs.ts';
import { insertUndo, undosWithPrefix } from '../../ledger/undos.ts';
import { findRun } from '../../runs/find.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { loadPlan } from '../../runs/plan.ts';
import { withTreeAlone } from '../../runs/queue.ts';
import { assertEnded } from '../../runs/sealed.ts';
import { type Notice, noticesFrom, refusal, usageError } from '../../system/errors.ts';
import { newId } from '../../system/id.ts';
import { lineEndingsNote } from '../../system/line-endings.ts';
import { listSome } from '../../system/text.ts';
import { fetchContents } from '../../workspace/patch.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../../workspace/restore-files.ts';
import { currentEntries, restoreIndex } from '../../workspace/restore-index.ts';
import { changedOnlyInLineEndings } from '../../workspace/snapshot/line-endings.ts';
import { type Change, isSameState, pathsOf, reversed, type Snapshot } from '../../workspace/snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../../workspace/snapshot/take.ts';
import { lastSnapshotOf } from '../current-work.ts';
import { loadHistory } from '../history.ts';
import { standingOf } from '../rules/standing.ts';
import { type Reversal, readReversal, saveReversal } from './reversal.ts';
import { type Wishes, wishesFor } from './wishes.ts';

export interface UndoOptions {
  /** Reverts only the violations that stood when the run ended. */
  violations?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface Undone {
  /** Undo this in turn to get back what was there. Null if nothing was changed. */
  undoId: string | null;
  runId: string;
  dryRun: boolean;
  restored: string[];
  removed: string[];
  indexEntries: string[];
  /** Files of which there is no copy. */
  lost: string[];
  warnings: Notice[];
}

/** Puts back what a run, or an earlier undo, changed: all of it, or nothing if any of it has been edited since. */
export async function undo(name: string, { violations = false, dryRun = false }: UndoOptions = {}): Promise<Undone> {
  refuseIfNested('undo a run');
  const { run, wishes } = await findTarget(name, violations);
  const plan = loadPlan(run.id);

  return withTreeAlone(plan.tree, async (afterSequence) => {
    const last = lastSnapshotOf(run);
    const now = await (last === undefined ? takeSnapshot(run.workspace, plan.config.ignore) : retakeSnapshot(last));
    const { lost, ...reversal } = await planReversal(wishes, now, name);

    const undoId = dryRun || reversal.files.length + reversal.index.length === 0 ? null : newId();
    if (undoId !== null) {
      // The index goes first: if somebody holds its lock, nothing has changed yet.
      saveReversal(undoId, reversal);
      await restoreIndex(now, reversal.index);
      insertUndo({ id: undoId, runId: run.id, afterSequence });
      restoreFiles(now, reversal.files);
    }

    const history = loadHistory(run.taskRef);
    return {
      undoId,
      runId: run.id,
      dryRun,
      restored: pathsOf(reversal.files.filter(({ after }) => after !== null)),
      removed: pathsOf(reversal.files.filter(({ after }) => after === null)),
      indexEntries: pathsOf(reversal.index),
      lost,
      warnings: noticesFrom({
        TASK_ACCEPTED:
          undoId !== null &&
          standingOf(history).state === 'accepted' &&
          `The task ${history.name} stays accepted on the record, though its work has changed.`,
        HEAD_MOVED:
          wishes.formerHead &&
          `The run moved HEAD, and undo moves no branch. To go back: git reset --soft ${wishes.formerHead}`,
        CONTENT_LOST:
          lost.length > 0 &&
          `There is no copy of ${listSome(lost)}: ignored and too large, or gone from the repository.`,
      }),
    };
  });
}

async function findTarget(name: string, violationsOnly: boolean): Promise<{ run: RunRecord; wishes: Wishes }> {
  const [earlier, ...others] = name.trim() === '' ? [] : undosWithPrefix(name.trim().toLowerCase());
  if (earlier === undefined) {
    const run = await findRun(name);
    assertEnded(run);
    return { run, wishes: await wishesFor(run, violationsOnly) };
  }

  if (others.length + runsWithPrefix(name).length > 0) {
    throw usageError('RUN_AMBIGUOUS', `Several runs or undos start with "${name}".`, 'Type more of the id.');
  }
  if (violationsOnly)
    throw usageError('USAGE', `${earlier.id} is an undo, which has no violations.`, 'Leave out --violations.');

  const { files = [], index = [] } = readReversal(earlier.id) ?? {};
  return {
    run: getRun(earlier.runId),
    wishes: { files: files.map(reversed), index: index.map(reversed), ifUntouched: [], formerHead: null },
  };
}

/** What is already as it should be needs nothing, so an undo that was cut short can simply be repeated. */
async function planReversal(wishes: Wishes, now: Snapshot, name: string): Promise<Reversal & { lost: string[] }> {
  const current = (change: Change) => now.files.get(change.path) ?? null;
  const isDue = (change: Change) => !isSameState(current(change), change.after);
  const isUntouched = (change: Change) => isSameState(current(change), change.before);

  const due = [...wishes.files, ...wishes.ifUntouched.filter(isUntouched)].filter(isDue);
  const files = due.map((change) => ({ ...change, before: current(change) }));
  const entryOf = await currentEntries(now, wishes.index);
  const index = wishes.index.filter((change) => entryOf(change).join() !== change.after.join());

  const conflicts = new Set([
    ...pathsOf(due.filter((change) => !isUntouched(change))),
    ...obstaclesTo(now, files),
    ...pathsOf(index.filter((change) => entryOf(change).join() !== change.before.join())).map(
      (path) => `${path} (in the index)`,
    ),
  ]);
  if (conflicts.size > 0) {
    const sinceRun = due.map((change) => ({ ...change, after: current(change) }));
    throw refusal(
      'UNDO_CONFLICT',
      `These have changed since, and undoing would lose that: ${listSome([...conflicts], 30)}. Nothing was changed.${lineEndingsNote(changedOnlyInLineEndings(sinceRun, now))}`,
      `Undo the later runs first, newest first (\`agentctl status\` lists them), or set your own edits aside. Then: agentctl undo ${name}`,
    );
  }

  await fetchContents(files, now);
  return { files: files.filter(isRestorable), index, lost: pathsOf(files.filter((change) => !isRestorable(change))) };
}
