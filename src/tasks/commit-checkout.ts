import { addCommitToIndex } from '../git/commit-index.ts';
import { git } from '../git/git.ts';
import { requireIdleTree, waitForIndex } from '../git/operation.ts';
import { readBranch, readHead } from '../git/repository.ts';
import { hasOwnWorktree, usersWorkspace } from '../job/plan.ts';
import type { TaskCommit } from '../ledger/events.ts';
import { withExclusiveTree } from '../runs/queue.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { apply } from '../runs/worktree/apply.ts';
import { mergeChanges } from '../snapshot/merge.ts';
import { isRestorable, restoreFiles } from '../snapshot/restore-files.ts';
import { type Change, pathsOf } from '../snapshot/snapshot.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { refusal, type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';

/**
 * Moves the branch that is checked out to a commit of the task's `work`, and has the files and the index follow. With
 * `hasMoved`, it only finishes what a killed command began. The user's own edits stay as they are, staged or not.
 */
export function commitOnCheckout(
  tree: string,
  made: TaskCommit,
  work: Change[],
  hasMoved: boolean,
): Promise<Warning[]> {
  const { runId, branch, parent, commit, rewrites } = made;

  return withExclusiveTree(tree, async () => {
    if (!hasMoved) {
      await waitForIndex(tree);
      await requireIdleTree(tree);
      if ((await readBranch(tree)) !== branch || (await readHead(tree)) !== parent)
        throw workspaceChanged('HEAD has moved');
      await bringMissingWork(runId, work);
      await git(['update-ref', '-m', 'agentctl: commit', `refs/heads/${branch}`, commit, parent], { cwd: tree });
    }

    const staged = await addCommitToIndex(tree, parent, commit);
    const unmerged = await bringRewrites(runId, rewrites);
    return warningsFrom({
      INDEX_KEPT:
        staged.length > 0 &&
        `What you had staged of ${listSome(staged)} touches the commit's lines, and is staged as it was. Look at \`git diff --cached\` before your next commit.`,
      REWRITE_NOT_APPLIED:
        unmerged.length > 0 &&
        `A hook rewrote ${listSome(unmerged)} in the commit. That touches your own edits, so your copy is as it was.`,
    });
  });
}

/** `accept` has put the work into the workspace, unless that was for a branch, or the user has reset the files since. */
async function bringMissingWork(runId: string, work: Change[]): Promise<void> {
  const plan = loadPlan(runId);
  const now = await takeSnapshot(usersWorkspace(plan), plan.config.ignore);
  const wasThere = !hasOwnWorktree(plan) || appliedChangeOf(runId) !== undefined;
  const missing = work.filter(({ path, before }) => !wasThere || now.files.get(path)?.hash === before?.hash);

  const { changes, conflicts } = await mergeChanges(missing, now);
  if (conflicts.length > 0) {
    const message = `The task's change conflicts with your edits in ${listSome(conflicts)}. Nothing is committed.`;
    throw refusal('APPLY_CONFLICT', message, 'Stash those edits, and repeat the command.');
  }
  if (wasThere) restoreFiles(now, changes);
  else if (!(await apply(runId, { workspace: now.workspace, hooksFolder: now.hooksFolder, files: changes })))
    throw workspaceChanged(`${listSome(pathsOf(changes))} changed`);
}

/** Without this, the user's files would seem to take back what the hooks did. Returns those that it left alone. */
async function bringRewrites(runId: string, rewrites: Change[]): Promise<string[]> {
  if (rewrites.length === 0) return [];

  const plan = loadPlan(runId);
  const now = await takeSnapshot(usersWorkspace(plan), plan.config.ignore);
  const { changes, conflicts } = await mergeChanges(rewrites, now);
  restoreFiles(
    now,
    changes.filter((change) => !conflicts.includes(change.path) && isRestorable(change)),
  );
  return conflicts;
}

function workspaceChanged(what: string) {
  return refusal(
    'WORKSPACE_CHANGED',
    `${what} while the commit was made. Nothing is committed.`,
    'Repeat the command.',
  );
}
