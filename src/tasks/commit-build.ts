import fs from 'node:fs';
import path from 'node:path';
import type { TaskHistory } from '../attempts/task-state.ts';
import { openCheckout } from '../checkout/open.ts';
import { contentOf } from '../checkout/uncommitted.ts';
import type { Config } from '../config/config.ts';
import { moveHead } from '../git/branch.ts';
import { leaveOutHook } from '../git/clone-hooks.ts';
import { commitOnly, differsFromHead, uncommittedPaths } from '../git/commit.ts';
import { isSubmoduleEntry, readCommitEntries } from '../git/entries.ts';
import { discardChanges, resetTo } from '../git/merge.ts';
import { readHead } from '../git/repository.ts';
import type { SupervisedGit } from '../git/supervised-git.ts';
import { usersWorkspace } from '../job/plan.ts';
import type { TaskCommit } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { storeFile } from '../snapshot/capture.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { mergeChanges } from '../snapshot/merge.ts';
import { restoreFiles } from '../snapshot/restore-files.ts';
import { type Change, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { unique } from '../system/collections.ts';
import { AgentctlError, refusal } from '../system/errors.ts';
import { relativePath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { worktreePath } from '../system/worktree-folders.ts';
import { tickInCheckout } from '../task-lists/tick-checkout.ts';
import { checkCommit, endCommitCheck } from './commit-check.ts';
import { inOtherRepository, type WorkToCommit } from './commit-work.ts';
import type { AcceptWaitOptions } from './recheck-before-accept.ts';
import { entryToTick } from './tick.ts';

/* The commit is made in a worktree of its parent. There the hooks see the task's change alone, and cannot touch the user's files. */

const MOST_TRIES = 3;

export interface CommitOrder {
  work: WorkToCommit;
  parent: string;
  /** The branch that the hooks are to see. */
  branch: string;
  message: string;
  config: Config;
  /** For the user's work tree. */
  git: SupervisedGit;
}

type BuiltCommit = Pick<TaskCommit, 'commit' | 'checkedBy' | 'wasCheckedAgain' | 'rewrites'>;

/** Stores a checked commit in the user's repository, and moves no ref. Null if the parent has the change already. */
export async function buildCommit(
  run: RunRecord,
  history: TaskHistory,
  order: CommitOrder,
  waiting: AcceptWaitOptions,
): Promise<BuiltCommit | null> {
  const { work, parent, branch, message, config } = order;
  const plan = loadPlan(run.id);
  const repository = order.git.cwd;
  const prefix = relativePath(repository, usersWorkspace(plan));
  const fromRoot = (file: string) => path.posix.join(prefix, file);

  const entries = await readCommitEntries(repository, parent);
  const submodules = [...entries].filter(([, versions]) => versions.some(isSubmoduleEntry)).map(([file]) => file);
  const nested = pathsOf(work.changes).filter((file) => isBelowAny(new Set(submodules), fromRoot(file)));
  if (nested.length > 0) throw inOtherRepository(nested);

  const tree = worktreePath(`commit-${run.id}`);
  const workspace = path.join(tree, prefix);
  const worktree = openCheckout({ kind: 'worktree', folder: workspace, tree, repository });
  const git = { ...order.git, cwd: tree };
  await endCommitCheck(run);
  try {
    const provisions = { copy: [...config.copy, ...submodules], withDependencies: true, unwatched: config.ignore };
    await worktree.createFromCommit(parent, order.git, provisions);
    await resetTo(tree, branch, parent);
    fs.mkdirSync(workspace, { recursive: true });

    const isInParent = (file: string) => entries.has(fromRoot(file));
    const changed = await rebase(work, () => takeSnapshot(workspace, plan.config.ignore), { parent, isInParent });
    if ((await differsFromHead(tree, changed.map(fromRoot))).length === 0) return null;

    const entry = entryToTick(run, history);
    const files = unique([...changed, ...(await tickInCheckout(workspace, entry ? [entry] : []))]);
    const paths = files.map(fromRoot);
    const stateOf = (file: string) => storeFile(path.join(workspace, file));
    const beforeHooks = files.map((file) => ({ path: file, before: stateOf(file) }));

    // It may push the commit or announce it, and the checks are still to come.
    await leaveOutHook(tree, 'post-commit');
    const env = worktree.environment(process.env);
    await commitWithRewrites({ ...git, env }, paths, message, parent);
    const commit = (await readHead(tree)) ?? '';
    const rewrites = beforeHooks
      .map((change) => ({ ...change, after: stateOf(change.path) }))
      .filter(({ before, after }) => before?.hash !== after?.hash);

    const snapshot = await takeSnapshot(workspace, plan.config.ignore);
    const checked = await checkCommit(run, history, { snapshot, parent, repository, leftOut: work.leftOut }, waiting);
    await worktree.publishCommit(commit);
    return { commit, rewrites, ...checked };
  } finally {
    await worktree.remove(config.maxSpareMegabytes * 1024 * 1024);
  }
}

/**
 * The task began on the user's uncommitted edits. A three-way merge takes its change over to the files without them.
 * Returns the files to commit.
 */
async function rebase(
  work: WorkToCommit,
  snapshot: () => Promise<Snapshot>,
  { parent, isInParent }: { parent: string; isInParent(file: string): boolean },
): Promise<string[]> {
  const written: string[] = [];

  for (const step of [...work.earlier, work.changes]) {
    const now = await snapshot();
    // A checkout need not give a file the permissions that the user's has, which must not look like an edit.
    const aligned = step.map((change) => {
      const present = now.files.get(change.path);
      const isPlainRemoval = change.after === null && present !== undefined && present.hash === change.before?.hash;
      return isPlainRemoval ? { ...change, before: present } : change;
    });
    const merged = await mergeChanges(aligned, now);

    // `copy` brings untracked files of the user's. One of those may be committed only if the task wrote all of it.
    const onCopies = step.filter(
      ({ path: file, after }) => after !== null && now.files.has(file) && !isInParent(file) && !written.includes(file),
    );
    const isAllOwn = ({ path: file, before, after }: Change) => !before && now.files.get(file)?.hash === after?.hash;
    const conflicts = unique([...merged.conflicts, ...pathsOf(onCopies.filter((change) => !isAllOwn(change)))]);
    // Earlier work conflicts where it has been committed, and changed since.
    if (conflicts.length > 0 && step === work.changes) throw conflictWith(parent, conflicts);

    const clean = merged.changes.filter((change) => !conflicts.includes(change.path));
    restoreFiles(now, clean);
    written.push(...pathsOf([...clean, ...onCopies.filter(isAllOwn)]));
  }
  return unique(written);
}

function conflictWith(parent: string, files: string[]): AgentctlError {
  return refusal(
    'COMMIT_CONFLICT',
    `In ${listSome(files)}, the task's change does not fit on ${parent.slice(0, 12)}: it builds on edits that are not in that commit, or the same lines have changed since. Nothing is committed.`,
    'Commit your own edits to those files first (for --pr, push them too), and repeat the command. Or accept it with no commit.',
  );
}

/** Many hooks mend a file and then fail, or leave it unstaged. Then the commit is made again, with what they wrote. */
async function commitWithRewrites(git: SupervisedGit, paths: string[], message: string, parent: string): Promise<void> {
  const { cwd } = git;
  const contents = () => paths.map((file) => contentOf(cwd, file)).join();
  const provided = await uncommittedPaths(cwd);

  for (let tries = 1; tries <= MOST_TRIES; tries++) {
    const before = contents();
    try {
      await commitOnly({ ...git, message, paths });
    } catch (error) {
      if (error instanceof AgentctlError && error.code === 'COMMIT_FAILED' && contents() !== before) continue;
      throw error;
    }

    // What hooks have done to other files is not in the commit, so the checks must not see it.
    if ((await differsFromHead(cwd, paths)).length === 0)
      return discardChanges(
        cwd,
        [...(await uncommittedPaths(cwd))].filter((file) => !provided.has(file)),
      );
    await moveHead(cwd, parent, 'agentctl: take back a commit');
  }
  const cause = `The work is kept, but is not committed: a hook rewrites ${listSome(paths)} each time.`;
  throw refusal('COMMIT_FAILED', cause, 'Mend that hook, and repeat the command.');
}
