import type { TaskHistory } from '../attempts/task-state.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { earlierProofOf } from '../runs/earlier-proof.ts';
import { observationsOf } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { dropsMergedLines, hasMergeMarkers } from '../snapshot/merge.ts';
import { type Change, isSameState, pathsOf } from '../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';

/* What of a worktree's work does not reach the user's workspace when it is merged. */

/**
 * Changes that could not be merged when the worktree was brought up to date, and that nobody has made again or given up.
 * Also lines that were merged cleanly, and that a worker removed as it resolved a conflict.
 */
export function droppedByMerge(run: RunRecord, { runs, decisions }: TaskHistory): Warning[] {
  const accepted = decisions.findLast(({ kind, afterSequence }) => kind === 'accepted' && afterSequence < run.sequence);
  const isSinceAccepted = ({ sequence }: RunRecord) =>
    sequence > (accepted?.afterSequence ?? 0) && sequence <= run.sequence;

  const dropped = new Set<string>();
  const resolutions = new Map<string, Change>();
  for (const { id } of runs.filter((other) => other.workspace === run.workspace && isSinceAccepted(other))) {
    const { worktreeStart, changes, leadEdits } = observationsOf(id);
    for (const file of worktreeStart?.dropped ?? []) dropped.add(file);
    for (const file of pathsOf([...changes, ...leadEdits])) dropped.delete(file);

    // A file that a person has edited since is theirs to answer for.
    for (const file of pathsOf(leadEdits)) resolutions.delete(file);
    for (const change of changes) {
      const earlier = resolutions.get(change.path);
      if (earlier && isSameState(earlier.after, change.before))
        resolutions.set(change.path, { ...earlier, after: change.after });
      else if (hasMergeMarkers(change.before)) resolutions.set(change.path, change);
    }
  }
  const shortened = pathsOf([...resolutions.values()].filter(dropsMergedLines));
  const messages = [
    dropped.size > 0 &&
      `The task's change to ${listSome([...dropped])} could not be merged with yours, and is no longer part of its work.`,
    shortened.length > 0 &&
      `The worker that resolved the conflict in ${listSome(shortened)} also removed or changed lines outside it, which may be yours.`,
  ];
  return warningsFrom({ CHANGE_DROPPED: messages.filter(Boolean).join(' ') || false });
}

/** For a run whose change has been applied. */
export function installNeeded(run: RunRecord, history: TaskHistory): Warning[] {
  const applied = appliedChangeOf(run.id);
  const hasInstalled =
    applied && earlierProofOf(history, run.workspace).outsidePatch.some(({ kind }) => kind === 'dependency');
  return warningsFrom({
    INSTALL_NEEDED:
      hasInstalled && `The task installed packages in its worktree. Install them in ${applied.workspace} too.`,
  });
}
