import { machineError, refusal, usageError } from '../system/errors.ts';
import { LONGEST_NAME_BYTES } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { askGit, git, tryGit } from './git.ts';
import { isAncestor } from './history.ts';
import { locate } from './locate.ts';
import { requireIdleBranch, requireIdleTree, waitForIndex } from './operation.ts';
import { readBranch, resolveCommit, resolveRef } from './repository.ts';
import { type SupervisedGit, superviseGit } from './supervised-git.ts';

export async function currentBranch(tree: string): Promise<string | null> {
  return locate(tree).git && readBranch(tree);
}

export const tipOf = (cwd: string, branch: string): Promise<string | null> => resolveRef(cwd, `refs/heads/${branch}`);

export async function hasBranch(tree: string, branch: string): Promise<boolean> {
  return (await tipOf(tree, branch)) !== null;
}

/**
 * Switches to a branch, which is created at HEAD if it is missing, or moved up to HEAD if HEAD contains it.
 * Uncommitted work comes along. If it cannot, git refuses.
 */
export async function switchTo(branch: string, options: SupervisedGit): Promise<void> {
  const { cwd } = options;
  if ((await currentBranch(cwd)) === branch) return;

  const badName = (cause: string, better: string) =>
    usageError('BRANCH_INVALID', cause, `Give the plan a ${better} \`phase\` name.`);
  if ((await askGit(['check-ref-format', `refs/heads/${branch}`], { cwd })) === null)
    throw badName(`"${branch}" cannot be the name of a git branch.`, 'simpler');
  if (branch.split('/').some((name) => Buffer.byteLength(`${name}.lock`) > LONGEST_NAME_BYTES))
    throw badName(`"${oneLine(branch)}" is too long for the name of a git branch.`, 'shorter');

  await waitForIndex(cwd);
  await requireIdleTree(cwd);
  await requireIdleBranch(cwd, branch);
  const isBehind = !(await hasBranch(cwd, branch)) || (await isAncestor(cwd, `refs/heads/${branch}`, 'HEAD'));
  const flags = ['--no-overwrite-ignore', ...(isBehind ? ['--force-create'] : [])];
  const failure = await superviseGit(['switch', ...flags, branch], options);
  // A post-checkout hook can fail when the switch itself has been made.
  if (failure === null || (await currentBranch(cwd)) === branch) return;

  const hint = 'Commit or stash what is in the way, and repeat the command.';
  throw refusal('CHECKOUT_FAILED', `Cannot switch to ${branch}: ${failure}`, hint);
}

export async function pushBranch(branch: string, options: SupervisedGit): Promise<void> {
  const failure = await superviseGit(['push', '--set-upstream', 'origin', `refs/heads/${branch}`], options);
  const hint = 'Mend that and repeat the command, which then only pushes.';
  if (failure !== null) throw machineError('PUSH_FAILED', `The commits are made, but ${failure}`, hint);
}

/** Null leaves the branch with no commit. What it pointed at stays in the reflog. */
export async function moveHead(cwd: string, commit: string | null, why: string): Promise<void> {
  await git(['update-ref', '-m', why, ...(commit === null ? ['-d', 'HEAD'] : ['HEAD', commit])], { cwd });
}

/** The tip of the branch that this one tracks, if it tracks one. */
export async function upstreamTipOf(cwd: string, branch: string): Promise<string | null> {
  const upstream = await askGit(['for-each-ref', '--format=%(upstream)', `refs/heads/${branch}`], { cwd });
  return upstream ? resolveCommit(cwd, upstream) : null;
}

/** A ref that exists already is left as it is. */
export async function createRef(cwd: string, ref: string, commit: string): Promise<void> {
  try {
    await git(['update-ref', '-m', 'agentctl: create', ref, commit, ''], { cwd });
  } catch (error) {
    if ((await resolveCommit(cwd, ref)) === null) throw error;
  }
}

export async function deleteBranch(cwd: string, branch: string): Promise<void> {
  if (await hasBranch(cwd, branch)) await git(['branch', '--delete', '--force', branch], { cwd });
}

/** For tidying up. Git declines while the branch is checked out. */
export async function tryDeleteBranch(cwd: string, branch: string): Promise<void> {
  await tryGit(['branch', '--delete', '--force', branch], { cwd });
}

/** For a branch that no work tree has checked out. Git refuses anything but a step forward, and a branch under rebase. */
export function moveForward(branch: string, commit: string, options: SupervisedGit): Promise<string | null> {
  const flags = ['--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  return superviseGit(['fetch', ...flags, '.', `${commit}:refs/heads/${branch}`], options, `${options.cwd}:${branch}`);
}

/** Moves a branch to other history, if it is still at `from`. Where `cwd` has it checked out, local edits are kept. */
export async function replaceTip(cwd: string, branch: string, from: string, to: string): Promise<void> {
  const isCheckedOut = (await currentBranch(cwd)) === branch && (await tipOf(cwd, branch)) === from;
  const update = ['update-ref', '-m', 'agentctl: rebuild', `refs/heads/${branch}`, to, from];
  await git(isCheckedOut ? ['reset', '--quiet', '--keep', to, '--'] : update, { cwd });
}
