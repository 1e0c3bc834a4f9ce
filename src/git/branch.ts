import { machineError, refusal, usageError } from '../system/errors.ts';
import { LONGEST_NAME_BYTES } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { askGit, git } from './git.ts';
import { locate } from './locate.ts';
import { readBranch, resolveCommit, resolveRef } from './repository.ts';
import { requireIdleBranch, requireIdleTree } from './require-idle.ts';
import { waitForIndex } from './restore-index.ts';
import { type HookedGit, superviseGit } from './supervised-git.ts';

export async function currentBranch(tree: string): Promise<string | null> {
  return locate(tree).git && readBranch(tree);
}

export async function hasBranch(tree: string, branch: string): Promise<boolean> {
  return (await resolveRef(tree, `refs/heads/${branch}`)) !== null;
}

/**
 * Switches to a branch, which is created here if need be, or brought up to here if it has been merged.
 * Uncommitted work comes along, or git refuses.
 */
export async function switchTo(branch: string, options: HookedGit): Promise<void> {
  const { cwd } = options;
  if ((await currentBranch(cwd)) === branch) return;
  if ((await askGit(['check-ref-format', `refs/heads/${branch}`], { cwd })) === null) {
    throw usageError(
      'BRANCH_INVALID',
      `"${branch}" cannot be the name of a git branch.`,
      'Give the plan a simpler `phase` name.',
    );
  }

  if (branch.split('/').some((name) => Buffer.byteLength(`${name}.lock`) > LONGEST_NAME_BYTES)) {
    throw usageError(
      'BRANCH_INVALID',
      `"${oneLine(branch)}" is too long for the name of a git branch.`,
      'Give the plan a shorter `phase` name.',
    );
  }

  await waitForIndex(cwd);
  await requireIdleTree(cwd);
  await requireIdleBranch(cwd, branch);
  const isBehind = !(await hasBranch(cwd, branch)) || (await isAncestor(cwd, `refs/heads/${branch}`, 'HEAD'));
  const complaint = await superviseGit(
    ['switch', '--no-overwrite-ignore', ...(isBehind ? ['--force-create'] : []), branch],
    options,
  );
  // A post-checkout hook can fail when the switch itself has been made.
  if (complaint !== null && (await currentBranch(cwd)) !== branch) {
    throw refusal(
      'CHECKOUT_FAILED',
      `Cannot switch to ${branch}: ${complaint}`,
      'Commit or stash what is in the way, and repeat the command.',
    );
  }
}

export async function pushBranch(branch: string, options: HookedGit): Promise<void> {
  const complaint = await superviseGit(['push', '--set-upstream', 'origin', `refs/heads/${branch}`], options);
  if (complaint !== null)
    throw machineError(
      'PUSH_FAILED',
      `The commits are made, but ${complaint}`,
      'Mend that and repeat the command, which then only pushes.',
    );
}

/** False too if either is not there, such as a deleted branch, or a commit that git has since pruned. */
export async function isAncestor(cwd: string, earlier: string, later: string): Promise<boolean> {
  try {
    return (await askGit(['merge-base', '--is-ancestor', earlier, later], { cwd })) !== null;
  } catch (error) {
    if ((await resolveCommit(cwd, earlier)) === null || (await resolveCommit(cwd, later)) === null) return false;
    throw error;
  }
}

/** Null leaves the branch with no commit. What it pointed at stays in the reflog. */
export async function moveHead(cwd: string, commit: string | null, why: string): Promise<void> {
  await git(['update-ref', '-m', why, ...(commit === null ? ['-d', 'HEAD'] : ['HEAD', commit])], { cwd });
}
