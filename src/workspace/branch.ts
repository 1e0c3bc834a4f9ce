import { machineError, refusal, usageError } from '../system/errors.ts';
import { askGit, git } from './git.ts';
import { locate } from './locate.ts';
import { readGitSettings, readHead, resolveCommit } from './repository.ts';
import { compareIndexes, currentEntries, restoreIndex, waitForIndex } from './restore-index.ts';
import { ownRepository, type Snapshot } from './snapshot/snapshot.ts';
import { type HookedGit, superviseGit } from './supervised-git.ts';

export function currentBranch(tree: string): string | null {
  const folders = locate(tree).git;
  return folders && readGitSettings(folders).branch;
}

export async function hasBranch(tree: string, branch: string): Promise<boolean> {
  return (await resolveCommit(tree, `refs/heads/${branch}`)) !== null;
}

/** Switches to a branch, which is created here if need be. Uncommitted work comes along, or git refuses. */
export async function switchTo(branch: string, options: HookedGit): Promise<void> {
  const { cwd } = options;
  if (currentBranch(cwd) === branch) return;
  if ((await askGit(['check-ref-format', `refs/heads/${branch}`], { cwd })) === null) {
    throw usageError(
      'BRANCH_INVALID',
      `"${branch}" cannot be the name of a git branch.`,
      'Give the plan a simpler `phase` name.',
    );
  }

  await waitForIndex(cwd);
  const complaint = await superviseGit(
    ['switch', '--no-overwrite-ignore', ...((await hasBranch(cwd, branch)) ? [] : ['--create']), branch],
    options,
  );
  // A post-checkout hook can fail when the switch itself has been made.
  if (complaint !== null && currentBranch(cwd) !== branch) {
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

/**
 * Puts HEAD and the index back as they were before a run, and leaves the files alone: whatever the worker committed or
 * staged becomes an ordinary edit. Does nothing once anybody has committed since.
 */
export async function foldBack(before: Snapshot, last: Snapshot): Promise<void> {
  const [was, is] = [ownRepository(before), ownRepository(last)];
  const cwd = before.workspace;
  if (was === undefined || is === undefined || (await readHead(cwd)) !== is.head) return;

  const changes = (await compareIndexes(last, before)).filter(({ folder }) => folder === '');
  const entriesOf = await currentEntries(last, changes);
  await restoreIndex(
    last,
    changes.filter((change) => entriesOf(change).join() === change.before.join()),
  );

  if (was.branch !== null && was.branch !== is.branch)
    await git(['symbolic-ref', 'HEAD', `refs/heads/${was.branch}`], { cwd });
  if ((await readHead(cwd)) !== was.head) await moveHead(cwd, was.head, "agentctl: fold back a worker's commits");
}

/** Null leaves the branch with no commit. What it pointed at stays in the reflog. */
export async function moveHead(cwd: string, commit: string | null, why: string): Promise<void> {
  await git(['update-ref', '-m', why, ...(commit === null ? ['-d', 'HEAD'] : ['HEAD', commit])], { cwd });
}
