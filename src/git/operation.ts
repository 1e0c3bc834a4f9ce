import fs from 'node:fs';
import path from 'node:path';
import { waitUntil } from '../system/clock.ts';
import { refusal } from '../system/errors.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { conflictedFiles } from './entries.ts';
import { askGit, gitText } from './git.ts';
import { gitFoldersOf, locate } from './locate.ts';
import { listWorktrees } from './worktrees.ts';

/** Something that git has begun in a work tree, and that waits for a person to finish or abort it. */
export type GitOperation = 'merge' | 'squash merge' | 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'bisect';

/** For messages: what each operation is called, and the commands that end it. A bisect has only one. */
export const GIT_OPERATIONS: Record<GitOperation, { name: string; finish: string; abort?: string }> = {
  merge: { name: 'a merge', finish: 'git merge --continue', abort: 'git merge --abort' },
  'squash merge': { name: 'a squash merge', finish: 'git commit', abort: 'git reset --merge' },
  rebase: { name: 'a rebase', finish: 'git rebase --continue', abort: 'git rebase --abort' },
  am: { name: 'a `git am` session', finish: 'git am --continue', abort: 'git am --abort' },
  'cherry-pick': { name: 'a cherry-pick', finish: 'git cherry-pick --continue', abort: 'git cherry-pick --abort' },
  revert: { name: 'a revert', finish: 'git revert --continue', abort: 'git revert --abort' },
  bisect: { name: 'a bisect', finish: 'git bisect reset' },
};

/**
 * The operation under way in this work tree. Of two, such as a merge that a rebase stopped at, it is the outer one.
 * Git has no command for this but `git status`, whose words are translated. The files read here are files in every
 * ref format; `CHERRY_PICK_HEAD` and `REVERT_HEAD` are not, so git is asked for those.
 */
export async function operationUnderWay(tree: string): Promise<GitOperation | null> {
  const gitDir = locate(tree).git?.gitDir;
  if (gitDir === undefined) return null;
  const has = (file: string) => fs.existsSync(path.join(gitDir, file));

  if (has('rebase-apply/applying')) return 'am';
  if (has('rebase-apply') || has('rebase-merge')) return 'rebase';
  if (has('MERGE_HEAD')) return 'merge';

  // Between two commits of a series, only the list of those that remain shows it.
  const [nextCommand] = readTextOrEmpty(path.join(gitDir, 'sequencer', 'todo')).split(' ', 1);
  const [isPicking, isReverting] = await haveRefs(tree, ['CHERRY_PICK_HEAD', 'REVERT_HEAD']);
  if (isPicking || nextCommand === 'pick') return 'cherry-pick';
  if (isReverting || nextCommand === 'revert') return 'revert';

  const isNothingStaged = ['diff', '--cached', '--quiet', '--no-ext-diff', '--no-relative'];
  // The message outlives a squash merge whose changes were discarded with `git restore`.
  if (has('SQUASH_MSG') && (await askGit(isNothingStaged, { cwd: tree })) === null) return 'squash merge';
  return has('BISECT_LOG') ? 'bisect' : null;
}

/** A sentence without its full stop, such as "Finish it with `git commit`, or abort it with `git reset --merge`". */
export function howToEnd(operation: GitOperation): string {
  const { finish, abort } = GIT_OPERATIONS[operation];
  return `Finish it with \`${finish}\`${abort === undefined ? '' : `, or abort it with \`${abort}\``}`;
}

/** One process rules out all the names that mean nothing, which they nearly always do. */
async function haveRefs(cwd: string, names: string[]): Promise<boolean[]> {
  const input = names.map((name) => `${name}\n`).join('');
  const answers = (await gitText(['cat-file', '--batch-check'], { cwd, input })).split('\n');
  return Promise.all(names.map(async (name) => !answers.includes(`${name} missing`) && hasRef(cwd, name)));
}

/** A branch or a tag of the same name does not count. */
async function hasRef(cwd: string, name: string): Promise<boolean> {
  const lookUp = ['-c', 'core.warnAmbiguousRefs=false', 'rev-parse', '--quiet', '--verify', '--symbolic-full-name'];
  return (await askGit([...lookUp, name], { cwd })) === name;
}

/* A commit, merge or switch in the middle of somebody's git operation would conclude it wrongly, or be undone by it. */

const OPERATION_UNDER_WAY = 'GIT_OPERATION_UNDER_WAY';
const LOCK_WAIT_MS = 3000;

/** Refuses while an operation is under way in the work tree, or it has conflicts, as after a `git stash pop`. */
export async function requireIdleTree(tree: string, code = OPERATION_UNDER_WAY): Promise<void> {
  const [operation, conflicts] = await Promise.all([operationUnderWay(tree), conflictedFiles(tree)]);
  if (operation !== null) throw operationRefusal(code, operation, tree);
  if (conflicts.length === 0) return;

  throw refusal(
    code,
    `There are unmerged paths in ${tree}: ${listSome(conflicts)}.`,
    'Resolve the conflicts and `git add` the files, or abort with `git reset --merge`. Then go on: no work is lost.',
  );
}

/** Refuses while any work tree is rebasing or bisecting the branch. HEAD is detached then, so it looks unused. */
export async function requireIdleBranch(cwd: string, branch: string, code = OPERATION_UNDER_WAY): Promise<void> {
  refuseOperationOn(branch, await listWorktrees(cwd), code);
}

function refuseOperationOn(branch: string, worktrees: { folder: string }[], code: string): void {
  for (const { folder } of worktrees) {
    const operation = operationOn(branch, folder);
    if (operation !== null) throw operationRefusal(code, operation, folder, branch);
  }
}

/** Whether any work tree has the branch checked out, or is rebasing or bisecting it. */
export async function isBranchInUse(cwd: string, name: string): Promise<boolean> {
  const worktrees = await listWorktrees(cwd);
  return worktrees.some(({ folder, branch }) => branch === name || operationOn(name, folder) !== null);
}

/** Refuses while a git operation is under way on the branch, or in the work tree that has it checked out. */
export async function requireMovable(cwd: string, branch: string, code = OPERATION_UNDER_WAY): Promise<void> {
  const worktrees = await listWorktrees(cwd);
  refuseOperationOn(branch, worktrees, code);
  const tree = worktrees.find((worktree) => worktree.branch === branch)?.folder;
  if (tree !== undefined) await requireIdleTree(tree, code);
}

/** An editor's `git status` holds the lock for a moment. A lock that stays is not ours to remove. */
export async function waitForIndex(tree: string): Promise<void> {
  const lock = path.join(locate(tree).git?.gitDir ?? tree, 'index.lock');
  if (await waitUntil(() => !fs.existsSync(lock), LOCK_WAIT_MS, 50)) return;

  const hint = 'Let it finish, or remove the file if none is running, and repeat the command.';
  throw refusal('INDEX_LOCKED', `Another git process holds ${lock}. No work has been lost.`, hint);
}

/** Read from files, which git keeps in every ref format, since no git command shows this. */
function operationOn(branch: string, tree: string): GitOperation | null {
  const gitDir = gitFoldersOf(tree)?.gitDir;
  if (gitDir === undefined) return null;
  const linesOf = (file: string) => readTextOrEmpty(path.join(gitDir, file)).split('\n');

  const rebased = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name'].flatMap(linesOf);
  if (rebased.includes(`refs/heads/${branch}`)) return 'rebase';
  return linesOf('BISECT_START').includes(branch) ? 'bisect' : null;
}

function operationRefusal(code: string, operation: GitOperation, tree: string, branch?: string) {
  const name = `${GIT_OPERATIONS[operation].name}${branch === undefined ? '' : ` of ${branch}`}`;
  return refusal(code, `In ${tree}, ${name} is under way.`, `${howToEnd(operation)}. Then go on: no work is lost.`);
}
