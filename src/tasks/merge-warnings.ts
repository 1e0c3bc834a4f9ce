import type { TaskHistory } from '../attempts/task-state.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { earlierProofOf } from '../runs/earlier-proof.ts';
import { observationsOf } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';

/* What of a worktree's work does not reach the user's workspace when it is merged. */

/** Changes that could not be merged when the worktree was brought up to date, and that nobody has made again or given up. */
export function droppedByMerge(run: RunRecord, { runs, decisions }: TaskHistory): Warning[] {
  const accepted = decisions.findLast(({ kind, afterSequence }) => kind === 'accepted' && afterSequence < run.sequence);
  const isSinceAccepted = ({ sequence }: RunRecord) =>
    sequence > (accepted?.afterSequence ?? 0) && sequence <= run.sequence;

  const dropped = new Set<string>();
  for (const { id } of runs.filter((other) => other.workspace === run.workspace && isSinceAccepted(other))) {
    const { worktreeStart, changes, leadEdits } = observationsOf(id);
    for (const file of worktreeStart?.dropped ?? []) dropped.add(file);
    for (const file of pathsOf([...changes, ...leadEdits])) dropped.delete(file);
  }
  const message = `The task's change to ${listSome([...dropped])} could not be merged with yours, and is no longer part of its work.`;
  return warningsFrom({ CHANGE_DROPPED: dropped.size > 0 && message });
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
