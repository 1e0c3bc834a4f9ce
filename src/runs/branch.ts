import path from 'node:path';
import { flawOfWorkspacePath, normalizeWorkspacePath } from '../contract/workspace-path.ts';
import { type Base, findBase } from '../git/base.ts';
import { locate } from '../git/locate.ts';
import { requireWorkingGit } from '../git/repository.ts';
import { type AgentctlError, usageError } from '../system/errors.ts';
import { isFolder, realPath, relativePath } from '../system/paths.ts';

/* How `prove` and `review` find the branch that they are to judge. */

export interface LocatedBranch extends Base {
  /** The root of the working tree. */
  tree: string;
  /** From there to the folder in which the command was given: `.` for the root. */
  folder: string;
}

export async function locateBranch(cwd: string, base: string | undefined): Promise<LocatedBranch> {
  if (!isFolder(cwd)) throw usageError('USAGE', `${cwd} is not a folder.`, 'Check the path.');
  await requireWorkingGit(cwd);

  const { tree, git } = locate(cwd);
  if (git === null) {
    const hint = 'Run this in a clone of the project. In GitHub Actions, put actions/checkout first.';
    throw usageError('NO_REPOSITORY', `${tree} is not in a git repository, so there is no old code.`, hint);
  }
  const found = await findBase(tree, base, process.env.GITHUB_BASE_REF);
  return { ...found, tree, folder: relativePath(tree, realPath(cwd)) || '.' };
}

/** A path or a glob that was typed after `flag`, from the root of the working tree. */
export function patternFromRoot(typed: string, { tree, folder }: LocatedBranch, flag: string): string {
  const entry = path.isAbsolute(typed)
    ? relativePath(tree, realPath(typed))
    : path.posix.join(folder, normalizeWorkspacePath(typed));
  const flaw = flawOfWorkspacePath(typed.trim() && entry);
  if (flaw !== null) throw usageError('USAGE', `In ${flag}, ${flaw.message}.`, flaw.fix);
  return entry === '.' ? '**' : entry;
}

export function noChange({ base, mergeBase }: Base, command: 'prove' | 'review'): AgentctlError {
  return usageError(
    'NO_CHANGE',
    `No file differs from ${mergeBase.slice(0, 12)}, the merge base with ${base}. File modes, submodules and paths under "ignore" are not compared.`,
    `Switch to the branch that has the work, or name an earlier base. For the last commit: agentctl ${command} HEAD~1`,
  );
}
