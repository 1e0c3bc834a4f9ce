import path from 'node:path';
import { contentOf, copiedMatcher } from '../../checkout/uncommitted.ts';
import { stagedPaths } from '../../git/commit.ts';
import { commitSubject } from '../../git/commit-subject.ts';
import { changedBetween, isAncestor, mergeBase } from '../../git/history.ts';
import { readHead } from '../../git/repository.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import { getBranch } from '../../ledger/pipeline/plans.ts';
import { lastSequence, type RunRecord } from '../../ledger/runs.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { refusal } from '../../system/errors.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { lastSnapshotOf } from '../../tasks/current-work.ts';
import { commitThroughHooks, onBranch, uncommitWorkers } from '../runtime/commit.ts';
import { labelOf } from './names.ts';
import { planTip } from './plan-branch.ts';
import { ownRuns, type StageWork, uncommittedRuns } from './stage-work.ts';
import { madeByWorkers, moveOutEditedCopies, moveOutIgnored, uncommittedAsPlainFiles } from './worktree/files.ts';

const MOST_COMMITS = 3;

export async function headOf({ worktree }: StageWork): Promise<string> {
  return (await readHead(worktree)) ?? '';
}

/** The task's change: from where its branch meets the plan's, to HEAD. */
export async function changeOf(job: StageWork): Promise<{ base: string; head: string; files: string[] }> {
  const head = await headOf(job);
  const tip = await planTip(getBranch(job.task));
  if (head === tip) return { base: tip, head, files: [] };

  const base = await mergeBase(job.worktree, head, tip);
  return { base, head, files: await changedBetween(job.worktree, base, head) };
}

/** Turns what workers committed or staged, copied files perhaps, back into plain edits. */
export async function uncommitTaskWorkers(job: StageWork): Promise<void> {
  // Only runs since the pipeline's last commit, which must not be taken for a worker's.
  const buried = await uncommitWorkers(job.worktree, uncommittedRuns(job.task), job.observer);
  const copies = buried === undefined ? [] : (await changeOf(job)).files.filter(copiedMatcher(job.progress.copied));
  if (copies.length === 0) return;

  throw refusal(
    'COMMIT_FAILED',
    `Run ${buried} committed ${listSome(copies)}, which \`copy\` brought, and somebody has committed on top.`,
    `Take that out of the history of ${job.branch}, in ${job.worktree}.`,
  );
}

/**
 * Commits the edits in the worktree, through the user's hooks. If the commit holds just what the run `passed` checked,
 * it is recorded as checked. If a hook or a person has changed that since, or the commit lacks a worker's file, it is
 * checked again before its review.
 */
export async function commitWork(job: StageWork, passed?: RunRecord): Promise<void> {
  const hasLeft = () =>
    refusal('BRANCH_CHANGED', `The worktree ${job.worktree} has left ${job.branch}.`, 'Switch it back.');
  await onBranch(job.worktree, job.branch, hasLeft, async () => {
    // First the settings, since they decide what git ignores, and any commit that the user has made on the branch.
    const git = await job.worktreeGit();
    await job.checkout.syncBranch(job.branch);
    if (await commitEdits(job, git)) await job.checkout.syncBranch(job.branch);
  });

  const { head, files } = await changeOf(job);
  const committed = new Set(files);
  const made = madeByWorkers(job).filter((file) => !committed.has(file));
  const leftOut = [...made, ...(await moveOutEditedCopies(job))];
  await moveOutIgnored(job, made);

  const snapshot = passed && lastSnapshotOf(passed);
  const inWorkspace = (file: string) => path.posix.relative(job.task.spec.folder, file);
  const isAsChecked = (file: string) => snapshot?.files.get(inWorkspace(file))?.hash === contentOf(job.worktree, file);

  const isChecked = snapshot !== undefined && leftOut.length === 0 && files.every(isAsChecked);
  job.saveProgress({
    committedUpTo: lastSequence(),
    ...(isChecked && { checked: [head], checkedBy: passed?.id ?? null }),
  });
}

/** Says whether it has made a commit. */
async function commitEdits(job: StageWork, git: SupervisedGit): Promise<boolean> {
  const { worktree } = job;
  await refuseStaleIndex(job);

  const contents = (files: string[]) => files.map((file) => contentOf(worktree, file)).join();
  let hasCommitted = false;

  for (let tries = 1; ; tries++) {
    const { edits: paths, nested } = await uncommittedAsPlainFiles(job);
    if (nested.length > 0) {
      const cause = `The work is kept, but lies in ${listSome(nested)}, another repository, which no commit here can hold.`;
      throw refusal('COMMIT_FAILED', cause, 'Commit it there yourself.');
    }
    if (paths.length === 0) return hasCommitted;
    if (tries > MOST_COMMITS) {
      const hint = 'Find the hook or editor that rewrites them.';
      throw refusal('COMMIT_FAILED', `${listSome(paths)} keep changing.`, hint);
    }

    const before = contents(paths);
    // Once the hooks have passed a commit, what they rewrote is committed on top without them.
    const request = { ...git, message: await commitMessageOf(job), paths, skipHooks: hasCommitted };
    const { hookFailure } = await commitThroughHooks(request, () => contents(paths) !== before);
    if (hookFailure === null) hasCommitted = true;
    else if (tries === MOST_COMMITS) throw hookFailure;
  }
}

/** The label is cut short, since hooks often limit the body's lines to 72 or 100 characters. */
async function commitMessageOf({ task, worktree, config }: StageWork): Promise<string> {
  const subject = await commitSubject(worktree, { ...task, taskType: task.spec.taskType }, config.commitMessage);
  return `${subject}\n\nFor ${labelOf({ ...task, title: oneLine(task.title, 40) })}.`;
}

/** Rewriting all branches, as `git filter-repo` does, leaves linked worktrees as they were, so what it removed looks like somebody's staged edit. */
async function refuseStaleIndex({ task, worktree, branch }: StageWork): Promise<void> {
  const staged = await stagedPaths(worktree);
  const start = staged.length > 0 && ownRuns(task).flatMap(({ id }) => observationsOf(id).baseline.head ?? [])[0];
  if (!start || (await isAncestor(worktree, start, 'HEAD'))) return;

  throw refusal(
    'BASE_REWRITTEN',
    `The history of ${branch} was rewritten, and its worktree still has what was removed, in ${listSome(staged)}.`,
    `Drop that with \`git -C ${shellWord(worktree)} restore --staged --worktree <file>...\`, or commit it there.`,
  );
}
