import { createRef, moveForward, tipOf } from '../../../git/branch.ts';
import { askGit } from '../../../git/git.ts';
import { isAncestor } from '../../../git/history.ts';
import { readHead } from '../../../git/repository.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { type AgentctlError, refusal, usageError } from '../../../system/errors.ts';
import { shellWord } from '../../../system/text.ts';
import { checkoutOf, type PhaseWorktree } from './record.ts';

/* The phase's branch in the user's repository. The worktree has a repository of its own. */

/** Creates the branch at the user's HEAD, or moves it up to there if HEAD contains it. The user stays where they are. */
export async function beginBranch(branch: string, git: SupervisedGit): Promise<void> {
  const { cwd: root } = git;
  const head = await readHead(root);
  if (head === null) {
    const hint = 'Commit your files first, or go on with --no-worktree.';
    throw refusal('WORKTREE_FAILED', "A phase's worktree begins from a commit, and your branch has none.", hint);
  }

  if ((await askGit(['check-ref-format', `refs/heads/${branch}`], { cwd: root })) === null) {
    const message = `"${branch}" cannot be the name of a git branch.`;
    throw usageError('BRANCH_INVALID', message, 'Give the plan a simpler `phase` name.');
  }

  await createRef(root, `refs/heads/${branch}`, head);
  const isBehind = (await tipOf(root, branch)) !== head && (await isAncestor(root, `refs/heads/${branch}`, head));
  const failure = isBehind ? await moveForward(branch, head, git) : null;
  if (failure !== null)
    throw refusal('BRANCH_CHECKED_OUT', `Cannot move ${branch} up: ${failure}`, 'Mend that, and repeat the command.');
}

/** Only for a branch whose commits have all been checked. Returns why the user's repository still lacks them, or null. */
export async function publishBranch(place: PhaseWorktree, branch: string): Promise<AgentctlError | null> {
  const sync = await withExclusiveTree(place.tree, () => checkoutOf(place).syncBranch(branch));
  if (sync === 'synced') return null;
  if (sync === 'missing-in-worktree') {
    const hint = `Make it again with \`git -C ${shellWord(place.tree)} switch -c ${shellWord(branch)}\`, and repeat the command.`;
    return refusal('WORKTREE_FAILED', `The worktree ${place.tree} no longer has the branch ${branch}.`, hint);
  }

  const message = `You have ${branch} checked out, so its newest commits are only in the worktree ${place.tree}.`;
  return refusal(
    'BRANCH_CHECKED_OUT',
    message,
    'Switch to another branch, and repeat the command. Nothing is done again.',
  );
}

/** For what the user has done to the branch while the phase was stopped. */
export async function followUsersBranch(place: PhaseWorktree, branch: string): Promise<void> {
  const checkout = checkoutOf(place);
  if (await checkout.hasMovedInRepository(branch)) await checkout.syncBranch(branch);
}
