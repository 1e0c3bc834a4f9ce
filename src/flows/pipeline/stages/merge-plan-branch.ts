import { THE_INDEX, treeWith } from '../../../git/commit.ts';
import { conflictedFiles, readCommitEntries } from '../../../git/entries.ts';
import { changedBetween, isAncestor } from '../../../git/history.ts';
import { commitTree, discardChanges, mergeHead, resetTo, startMerge } from '../../../git/merge.ts';
import { operationUnderWay, requireIdleTree } from '../../../git/operation.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import type { Conflict } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { isEnvFile } from '../../../snapshot/special-files.ts';
import { listSome } from '../../../system/text.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { attemptStage } from '../attempts.ts';
import { headOf } from '../commit.ts';
import { CHANGED_OUTSIDE_CONFLICT } from '../conflicts/held.ts';
import { leftoverMarkerFinder } from '../conflicts/markers.ts';
import { findOutsideChanges } from '../conflicts/outside-changes.ts';
import { describeSides } from '../conflicts/sides.ts';
import { writeMerger } from '../contracts.ts';
import { requireUnmoved } from '../move.ts';
import { planTip } from '../plan-branch.ts';
import type { StageWork } from '../stage-work.ts';
import { MOST_FRESHNESS_CONFLICTS } from '../states.ts';
import { resetWorktree, uncommittedIn } from '../worktree/files.ts';

type MergeConflict = Omit<Conflict, 'resume' | 'resolution'>;

/** Merges the plan's branch into the task's. After a conflict, the merge is left open. */
export function mergePlanBranch(job: StageWork): Promise<MergeConflict | null> {
  return withExclusiveTree(job.worktree, async () => {
    const { worktree } = job;
    const [ours, theirs] = [await headOf(job), await planTip(getBranch(job.task))];
    if (await isAncestor(worktree, theirs, ours)) return null;

    const incoming = new Set(await changedBetween(worktree, ours, theirs));
    const inTheWay = (await uncommittedIn(job.task)).neverCommitted.filter((file) => incoming.has(file));
    await discardChanges(worktree, inTheWay);

    await startMerge(theirs, await job.worktreeGit());
    return commitMerge(job, ours, theirs);
  });
}

/** Ends a merge that a killed scheduler, or a person, left open. What is in it must be checked and reviewed anew. */
export async function finishOpenMerge(job: StageWork): Promise<MergeConflict | null> {
  const theirs = await mergeHead(job.worktree);
  if (theirs === null) return null;

  job.saveProgress({ checked: [], reviewed: [] });
  return commitMerge(job, await headOf(job), theirs);
}

function planMergeMessage(job: StageWork): string {
  return `Merge ${getBranch(job.task).name} into ${job.branch}`;
}

async function commitMerge(job: StageWork, ours: string, theirs: string): Promise<MergeConflict | null> {
  const { worktree, branch } = job;
  const files = await conflictedFiles(worktree);
  const tree = await treeWith(worktree, THE_INDEX, files);
  const hasNothingOfItsOwn =
    files.length === 0 &&
    (await changedBetween(worktree, theirs, tree)).length === 0 &&
    (await isAncestor(worktree, ours, theirs));
  const commit = hasNothingOfItsOwn
    ? theirs
    : await commitTree(await job.worktreeGit(), tree, [ours, theirs], planMergeMessage(job));
  const conflict = { ours, theirs, marked: commit, files };
  if (files.length > 0) return { ...conflict, sides: await describeSides(job, conflict) };

  // The change is the same. Whether it still works is for the checks of the combined tree to say.
  const extended = (commits: string[]) => (commits.includes(ours) ? [...commits, commit] : commits);
  job.saveProgress({ checked: extended(job.progress.checked), reviewed: extended(job.progress.reviewed) });
  await resetTo(worktree, branch, commit);
  return null;
}

/** Refuses a stage during somebody's git operation. An open merge of the plan's branch is ours, and the stage ends it. */
export async function requireNoForeignOperation(job: StageWork): Promise<void> {
  const { task, worktree } = job;
  if (task.status === 'merging' && task.progress.conflict !== null) return;

  const theirs = await mergeHead(worktree);
  const isOwn =
    theirs !== null &&
    (await operationUnderWay(worktree)) === 'merge' &&
    (await isAncestor(worktree, theirs, await planTip(getBranch(task))));
  if (!isOwn) await requireIdleTree(worktree);
}

/** For a conflict from `mergePlanBranch` in an earlier stage, to which the task returns once the conflict is resolved. */
export function startResolvingConflict(job: StageWork, found: MergeConflict, resume: Conflict['resume']): void {
  job.move('merging', {
    conflict: { ...found, resume, resolution: null },
    freshnessConflicts: job.progress.freshnessConflicts + 1,
    reason: `Bringing its branch up to date met a conflict in ${listSome(found.files)}.`,
  });
}

type Resolution = { commit: string } | { failure: string };

/** Has the merger resolve the open merge, and commits that on the task's branch. Returns the commit, or why there is none. */
export async function resolveConflict(job: StageWork, conflict: Conflict): Promise<Resolution> {
  if (conflict.resume !== null && job.progress.freshnessConflicts > MOST_FRESHNESS_CONFLICTS)
    return { failure: `It has already met ${MOST_FRESHNESS_CONFLICTS} conflicts while being brought up to date.` };

  const resolved = conflict.resolution === null ? await runMerger(job, conflict) : { commit: conflict.resolution };
  if ('failure' in resolved) return resolved;

  // A resolution that was taken off the branch gets its files back.
  const { commit } = resolved;
  await resetTo(job.worktree, job.branch, commit, { hard: (await headOf(job)) === conflict.ours });
  const outside = conflict.outside === undefined ? await findOutsideChanges(job, conflict, commit) : conflict.outside;
  job.saveProgress({ conflict: { ...conflict, resolution: commit, outside } });
  return resolved;
}

async function runMerger(job: StageWork, conflict: Conflict): Promise<Resolution> {
  const { worktree } = job;
  const { ours, theirs, marked, files } = conflict;
  const filesWithMarkers = await leftoverMarkerFinder(worktree, conflict);
  const objection = () => {
    const left = filesWithMarkers();
    return left.length > 0 ? `Conflict markers are left in ${listSome(left)}.` : null;
  };
  const stage = { taskType: 'implementation', sideTask: 'merge', objection, proof: { proofBase: theirs } } as const;
  const { ending, result } = await attemptStage(job, { ...stage, write: () => writeMerger(job, conflict) });
  if (ending !== 'passed')
    return { failure: `The merger did not resolve it. ${result.deliverable ? objection() : summarizeFailure(result)}` };

  const commitWith = async (start: string, paths: string[]) =>
    commitTree(await job.worktreeGit(), await treeWith(worktree, start, paths), [ours, theirs], planMergeMessage(job));
  // Whatever the merger did to HEAD or the index, only its files are taken from it.
  const ofConflict = await commitWith(marked, files);
  const left = await leftUndecided(worktree, conflict, ofConflict);
  if (left.length > 0)
    return { failure: `The merger left ${listSome(left)} as one side has it, which would drop the other's change.` };

  // Its scope may have let it edit other files. An edit that stayed in the worktree would be taken for a person's.
  await resetTo(worktree, job.branch, ofConflict);
  const others = (await uncommittedIn(job.task)).edits.filter((file) => !isEnvFile(file));
  const commit = others.length === 0 ? ofConflict : await commitWith(ofConflict, others);
  job.saveProgress({ conflict: { ...conflict, resolution: commit }, committedUpTo: lastSequence() });
  return { commit };
}

/** Conflicted files that the merger did not touch. Git leaves our side of a binary file, which no diff would show. */
async function leftUndecided(worktree: string, { ours, theirs, marked, files }: Conflict, commit: string) {
  const touched = new Set(await changedBetween(worktree, marked, commit));
  const sides = [await readCommitEntries(worktree, ours), await readCommitEntries(worktree, theirs)];
  return files.filter((file) => !touched.has(file) && sides.every((side) => side.has(file)));
}

/** Leaves the task's branch as it was before the merge, for a person to merge again or to keep the merger's resolution. */
export async function giveUpConflict(job: StageWork, found: Conflict, why = ''): Promise<void> {
  const conflict = { ...(job.progress.conflict ?? found), isKept: false };
  const held = conflict.outside ? `${CHANGED_OUTSIDE_CONFLICT}: ${conflict.outside.summary}` : '';
  const reason = [`Conflict in ${listSome(conflict.files)}.`, held, why].filter(Boolean).join(' ');
  if (conflict.resolution === null) {
    job.move('merge_conflict', { reason });
    return resetWorktree(job, conflict.ours);
  }

  // In this order, since a resolution that a kill left on the branch of a waiting task would be taken for a person's.
  requireUnmoved(job.task);
  await resetWorktree(job, conflict.ours).finally(() => job.move('merge_conflict', { reason, conflict }));
}
