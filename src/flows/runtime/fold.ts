import type { RunRecord } from '../../ledger/runs.ts';
import { observationsOf } from '../../runs/plan.ts';
import { withTreeAlone } from '../../runs/queue.ts';
import { foldBack } from '../../snapshot/fold-back.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { noticesFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import type { FlowObserver } from './driver.ts';

/**
 * Takes back whatever was committed or staged during these runs. Newest first, since a run that was repeated for an
 * outside cause may have begun on another's commit. Returns the id of a run for which that is no longer possible.
 */
export function foldBackWorkers(root: string, runs: RunRecord[], observer: FlowObserver): Promise<string | undefined> {
  return withTreeAlone(root, async () => {
    for (const { id } of runs.toReversed()) {
      const { before = '', last = '' } = observationsOf(id).snapshots;
      const [first, second] = [findSnapshot(before), findSnapshot(last)];
      if (first === undefined || second === undefined) continue;

      const { folded, otherBranch, isBuried } = await foldBack(first, second);
      if (isBuried) return id;

      const warnings = noticesFrom({
        COMMITS_FOLDED:
          folded.length > 0 &&
          `Commits made during run ${id} are plain edits again. The reflog still has them: ${listSome(folded)}.`,
        BRANCH_VISITED:
          otherBranch &&
          `Run ${id} switched to ${otherBranch}. Whatever it committed there is unchecked, and is still there.`,
      });
      for (const warning of warnings) observer.onWarning?.(warning);
    }
    return undefined;
  });
}
