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

/**
 * Switches to a branch, which is created here if need be, or brought up to here if it has been merged.
 * Uncommitted work comes along, or git refuses.
 */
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
  const isBehind = !(await hasBranch(cwd, branch)) || (await isAncestor(cwd, `refs/heads/${branch}`, 'HEAD'));
  const complaint = await superviseGit(
    ['switch', '--no-overwrite-ignore', ...(isBehind ? ['--force-create'] : []), branch],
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

export interface Folding {
  /** The commits that were taken off the branch, as `<id> <subject>`. */
  folded: string[];
  /** Where the run left HEAD, if that was another branch, which is not ours to move. */
  otherBranch: string | null;
  /** The run's commits are still on the branch, because somebody has committed on top of them. */
  isBuried: boolean;
}

/** Puts HEAD and the index back as they were before a run. The files stay: what it committed or staged becomes an edit. */
export async function foldBack(before: Snapshot, last: Snapshot): Promise<Folding> {
  const [was, is] = [ownRepository(before), ownRepository(last)];
  const cwd = before.workspace;
  const nothing: Folding = { folded: [], otherBranch: null, isBuried: false };
  if (was === undefined || is === undefined) return nothing;
  if ((await readHead(cwd)) !== is.head) {
    return {
      ...nothing,
      isBuried:
        was.head !== is.head &&
        was.branch === is.branch &&
        is.head !== null &&
        (await isAncestor(cwd, is.head, 'HEAD')),
    };
  }

  const changes = (await compareIndexes(last, before)).filter(({ folder }) => folder === '');
  const entriesOf = await currentEntries(last, changes);
  await restoreIndex(
    last,
    changes.filter((change) => entriesOf(change).join() === change.before.join()),
  );

  const otherBranch = currentBranch(cwd) === was.branch ? null : currentBranch(cwd);
  if (was.branch !== null && was.branch !== is.branch)
    await git(['symbolic-ref', 'HEAD', `refs/heads/${was.branch}`], { cwd });
  if ((await readHead(cwd)) === was.head) return { ...nothing, otherBranch };

  const log = await askGit(
    ['log', '--format=%h %s', '--no-show-signature', was.head === null ? 'HEAD' : `${was.head}..HEAD`, '--'],
    { cwd },
  );
  await moveHead(cwd, was.head, "agentctl: fold back a worker's commits");
  return { ...nothing, otherBranch, folded: log ? log.split('\n') : [] };
}

export async function isAncestor(cwd: string, earlier: string, later: string): Promise<boolean> {
  return (await askGit(['merge-base', '--is-ancestor', earlier, later], { cwd })) !== null;
}

/** Null leaves the branch with no commit. What it pointed at stays in the reflog. */
export async function moveHead(cwd: string, commit: string | null, why: string): Promise<void> {
  await git(['update-ref', '-m', why, ...(commit === null ? ['-d', 'HEAD'] : ['HEAD', commit])], { cwd });
}
