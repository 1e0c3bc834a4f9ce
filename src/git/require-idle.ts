import fs from 'node:fs';
import path from 'node:path';
import { waitUntil } from '../system/clock.ts';
import { refusal } from '../system/errors.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { conflictedFiles } from './entries.ts';
import { gitFoldersOf, locate } from './locate.ts';
import { GIT_OPERATIONS, type GitOperation, howToEnd, operationUnderWay } from './operation.ts';
import { listWorktrees, workTreeWithBranch } from './worktrees.ts';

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
  for (const { folder } of await listWorktrees(cwd)) {
    const operation = operationOn(branch, folder);
    if (operation !== null) throw operationRefusal(code, operation, folder, branch);
  }
}

/** Refuses while a git operation is under way on the branch, or in the work tree that has it checked out. */
export async function requireMovable(cwd: string, branch: string, code?: string): Promise<void> {
  await requireIdleBranch(cwd, branch, code);
  const tree = await workTreeWithBranch(cwd, branch);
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
