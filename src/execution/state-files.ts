import path from 'node:path';
import { pathMatcher } from '../contract/scope.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { keepCopies, restoreFiles, reversalsOf } from '../snapshot/restore-files.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import type { Execution } from './execution.ts';

/** Puts back those changes to a flow's state files that may not stay, and records why. Returns whether any had changed. */
export async function enforceStateFiles(execution: Execution, before: Snapshot, now: Snapshot): Promise<boolean> {
  const { job, host, journal } = execution;
  const patterns = job.plan.flow?.stateFiles?.patterns;
  if (patterns === undefined || host.judgeStateFiles === undefined) return false;

  const isState = pathMatcher(patterns);
  const changes = compareSnapshots(before, now).filter((change) => isState(change.path));
  if (changes.length === 0) return false;

  await fetchContents(changes, before);
  const { putBack, breaches, completeAnswer } = host.judgeStateFiles(changes);
  const reversals = await reversalsOf(putBack, now);
  // The edit may have been a person's, so a copy is kept.
  const copies = path.join(job.folder, 'put-back');
  const kept = breaches.length > 0 ? keepCopies(reversals, copies) : [];
  restoreFiles(now, reversals);

  const { answer, stateBreach, ignoredFiles, snapshots } = journal.observations;
  const isByWorker = snapshots.after === undefined;
  const breach = breaches.length > 0 ? `${breaches.slice(0, 10).join(' ')} That has been put back.` : null;
  journal.record({
    stateBreach: stateBreach ?? breach,
    answer: answer && isByWorker && completeAnswer ? completeAnswer(answer) : answer,
    ignoredFiles: [...ignoredFiles, ...pathsOf(changes)],
    warnings: warningsFrom({
      STATE_PUT_BACK:
        kept.length > 0 &&
        `These changed during the run, and were put back: ${listSome(kept)}. If the edit was yours, a copy is in ${copies}`,
    }),
  });
  return true;
}
