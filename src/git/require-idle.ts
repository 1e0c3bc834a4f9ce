import path from 'node:path';
import { refusal } from '../system/errors.ts';
import { splitRecords } from '../system/file-names.ts';
import { textOf } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { git } from './git.ts';
import { gitFoldersOf } from './locate.ts';
import { howToEnd, OPERATIONS, type Operation, operationUnderWay } from './operation.ts';
import { listWorktrees } from './worktrees.ts';

/* A commit, merge or switch in the middle of somebody's git operation would conclude it wrongly, or be undone by it. */

const OPERATION_UNDER_WAY = 'GIT_OPERATION_UNDER_WAY';

/** Refuses while an operation is under way in the work tree, or it has conflicts, as after a `git stash pop`. */
export async function requireIdleTree(tree: string, code = OPERATION_UNDER_WAY): Promise<void> {
  const [operation, conflicts] = await Promise.all([operationUnderWay(tree), conflictedFiles(tree)]);
  if (operation !== null) throw underWay(code, operation, tree);
  if (conflicts.length === 0) return;

  throw refusal(
    code,
    `There are unmerged paths in ${tree}: ${listSome(conflicts)}.`,
    'Resolve the conflicts and `git add` the files, or abort with `git reset --merge`. Then go on: no work is lost.',
  );
}

/** Refuses while any work tree is rebasing or bisecting the branch. Its HEAD is detached then, so no checkout shows it. */
export async function requireIdleBranch(cwd: string, branch: string, code = OPERATION_UNDER_WAY): Promise<void> {
  for (const { folder } of await listWorktrees(cwd)) {
    const operation = operationOn(branch, folder);
    if (operation !== null) throw underWay(code, operation, folder, branch);
  }
}

export async function conflictedFiles(cwd: string): Promise<string[]> {
  const entries = splitRecords(await git(['ls-files', '--unmerged', '-z'], { cwd }));
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
}

/** These are files in every ref format, and no command of git's shows them. */
function operationOn(branch: string, tree: string): Operation | null {
  const gitDir = gitFoldersOf(tree)?.gitDir;
  if (gitDir === undefined) return null;
  const linesOf = (file: string) => textOf(path.join(gitDir, file)).split('\n');

  const rebased = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name'].flatMap(linesOf);
  if (rebased.includes(`refs/heads/${branch}`)) return 'rebase';
  return linesOf('BISECT_START').includes(branch) ? 'bisect' : null;
}

function underWay(code: string, operation: Operation, tree: string, branch?: string) {
  return refusal(
    code,
    `In ${tree}, ${OPERATIONS[operation].name}${branch === undefined ? '' : ` of ${branch}`} is under way.`,
    `${howToEnd(operation)}. Then go on: no work is lost.`,
  );
}
