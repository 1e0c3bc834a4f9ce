import { currentBranch } from '../../git/branch.ts';
import { type CommitRequest, commitOnly } from '../../git/commit.ts';
import { requireIdleTree } from '../../git/operation.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { withExclusiveTree } from '../../runs/queue.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { uncommitRun } from '../../snapshot/restore-git-state.ts';
import { AgentctlError, warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { type FlowObserver, reportWarnings } from './driver.ts';

/*
 * How a flow commits. First `uncommitWorkers`, so that nothing unchecked is in the history. Then, within `onBranch`,
 * `commitThroughHooks`. What a hook has rewritten has not passed the checks, so the flow checks it again.
 */

/** Has the working tree to itself for `work`, with no git operation under way. Throws `hasLeft()` on another branch. */
export function onBranch<Value>(
  tree: string,
  branch: string,
  hasLeft: () => AgentctlError,
  work: () => Promise<Value>,
): Promise<Value> {
  return withExclusiveTree(tree, async () => {
    await requireIdleTree(tree);
    if ((await currentBranch(tree)) !== branch) throw hasLeft();
    return work();
  });
}

export interface CommitResult {
  /** Whether a hook has changed the files in the working tree. */
  wasRewritten: boolean;
  /** Why there is no commit. Null if there is one. */
  hookFailure: AgentctlError | null;
}

/** Many hooks mend a file and then fail, so that somebody looks again. That failure is returned, and any other thrown. */
export async function commitThroughHooks(
  request: CommitRequest,
  haveFilesChanged: () => boolean | Promise<boolean>,
): Promise<CommitResult> {
  try {
    await commitOnly(request);
  } catch (error) {
    if (!(error instanceof AgentctlError && error.code === 'COMMIT_FAILED' && (await haveFilesChanged()))) throw error;
    return { wasRewritten: true, hookFailure: error };
  }
  return { wasRewritten: await haveFilesChanged(), hookFailure: null };
}

/**
 * Turns whatever was committed or staged during these runs back into plain edits. Newest first, since a repeated run may
 * have begun on another's commit. Returns the id of a run whose commits cannot be undone, because others lie on top.
 */
export function uncommitWorkers(root: string, runs: RunRecord[], observer: FlowObserver): Promise<string | undefined> {
  return withExclusiveTree(root, async () => {
    for (const { id } of runs.toReversed()) {
      const [first, second] = snapshotsAround(id);
      if (first === undefined || second === undefined) continue;

      const { commits, otherBranch, hasCommitsOnTop } = await uncommitRun(first, second);
      if (hasCommitsOnTop) return id;

      const warnings = warningsFrom({
        COMMITS_FOLDED:
          commits.length > 0 &&
          `Commits made during run ${id} are plain edits again. The reflog still has them: ${listSome(commits)}.`,
        BRANCH_VISITED:
          otherBranch &&
          `Run ${id} switched to ${otherBranch}. Whatever it committed there is unchecked, and is still there.`,
      });
      reportWarnings(observer, warnings);
    }
    return undefined;
  });
}

/** A run's first and last snapshots, as far as it took them and they are still stored. */
export function snapshotsAround(runId: string) {
  const { before = '', last = '' } = observationsOf(runId).snapshots;
  return [findSnapshot(before), findSnapshot(last)];
}
