import fs from 'node:fs';
import path from 'node:path';
import { readTextOrEmpty } from '../system/files.ts';
import { askGit } from './git.ts';
import { locate } from './locate.ts';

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
  const [isPicking, isReverting] = await Promise.all([hasRef(tree, 'CHERRY_PICK_HEAD'), hasRef(tree, 'REVERT_HEAD')]);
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

/** A branch or a tag of the same name does not count. */
async function hasRef(cwd: string, name: string): Promise<boolean> {
  const lookUp = ['-c', 'core.warnAmbiguousRefs=false', 'rev-parse', '--quiet', '--verify', '--symbolic-full-name'];
  return (await askGit([...lookUp, name], { cwd })) === name;
}
