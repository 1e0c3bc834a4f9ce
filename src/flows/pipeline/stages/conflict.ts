import { treeWith } from '../../../git/commit.ts';
import { readCommitEntries } from '../../../git/entries.ts';
import { changedBetween } from '../../../git/history.ts';
import { commitTree, hasConflictMarkers, resetTo } from '../../../git/merge.ts';
import type { Conflict } from '../../../ledger/pipeline/task.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { listSome } from '../../../system/text.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { attemptStage } from '../attempts.ts';
import { writeMerger } from '../contracts.ts';
import type { TaskJob } from '../job.ts';
import { MOST_FRESHNESS_CONFLICTS } from '../states.ts';
import { resetWorktree } from '../worktree/files.ts';
import { type MergeConflict, planMergeMessage } from './merge-plan-branch.ts';

/** For a conflict from `mergePlanBranch` in an earlier stage, to which the task returns once the conflict is resolved. */
export function startResolvingConflict(job: TaskJob, found: MergeConflict, resume: Conflict['resume']): void {
  job.move('merging', {
    conflict: { ...found, resume, resolution: null },
    freshnessConflicts: job.progress.freshnessConflicts + 1,
    reason: `Bringing its branch up to date met a conflict in ${listSome(found.files)}.`,
  });
}

/** Has the merger resolve the open merge, and commits that on the task's branch. Returns the commit, or why there is none. */
export async function resolveConflict(
  job: TaskJob,
  conflict: Conflict,
): Promise<{ commit: string } | { failure: string }> {
  const { worktree, branch } = job;
  const { ours, theirs, marked, files } = conflict;
  if (conflict.resume !== null && job.progress.freshnessConflicts > MOST_FRESHNESS_CONFLICTS)
    return { failure: `It has already met ${MOST_FRESHNESS_CONFLICTS} conflicts while being brought up to date.` };

  let commit = conflict.resolution;
  if (commit === null) {
    const unresolved = () => {
      const left = files.filter((file) => hasConflictMarkers(worktree, file));
      return left.length > 0 ? `Conflict markers are left in ${listSome(left)}.` : null;
    };
    const { ending, result } = await attemptStage(job, {
      taskType: 'implementation',
      sideTask: 'merge',
      since: job.progress.stageFrom,
      write: () => writeMerger(job, conflict),
      objection: unresolved,
    });
    if (ending !== 'passed')
      return {
        failure: `The merger did not resolve it. ${result.deliverable ? unresolved() : summarizeFailure(result)}`,
      };

    // Whatever the merger did to HEAD or the index, only these files are taken from it.
    commit = await commitTree(job.git, await treeWith(worktree, marked, files), [ours, theirs], planMergeMessage(job));
    const undecided = await leftUndecided(worktree, conflict, commit);
    if (undecided.length > 0)
      return {
        failure: `The merger left ${listSome(undecided)} as one side has it, which would drop the other's change.`,
      };

    job.saveProgress({ conflict: { ...conflict, resolution: commit }, committedUpTo: lastSequence() });
  }

  await resetTo(worktree, branch, commit);
  return { commit };
}

/** Conflicted files that the merger did not touch. Git leaves our side of a binary file, which no diff would show. */
async function leftUndecided(worktree: string, { ours, theirs, marked, files }: Conflict, commit: string) {
  const touched = new Set(await changedBetween(worktree, marked, commit));
  const sides = [await readCommitEntries(worktree, ours), await readCommitEntries(worktree, theirs)];
  return files.filter((file) => !touched.has(file) && sides.every((side) => side.has(file)));
}

/** Leaves the task's branch as it was before the merge, for a person to merge again. */
export async function giveUpConflict(job: TaskJob, { ours, files }: Conflict, why: string): Promise<void> {
  job.move('merge_conflict', { reason: `Conflict in ${listSome(files)}. ${why}` });
  await resetWorktree(job, ours);
}
