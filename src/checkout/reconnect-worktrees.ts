import fs from 'node:fs';
import path from 'node:path';
import { gitFoldersOf } from '../git/locate.ts';
import { ifPresent, readTextOrEmpty, writeAtomically } from '../system/files.ts';
import { isInHome } from '../system/home.ts';

/**
 * A worktree's `.git` file names its repository by path. After a project has moved, this points those in the home at the
 * new one. `git worktree repair` would also rewrite the user's own worktrees.
 */
export function reconnectWorktrees(from: string, to: string, newPath: (file: string) => string): void {
  const commonDir = gitFoldersOf(to)?.commonDir ?? to;
  const records = path.join(commonDir, 'worktrees');

  for (const name of ifPresent(() => fs.readdirSync(records)) ?? []) {
    const record = path.join(records, name);
    // With `worktree.useRelativePaths`, the path is relative to where the record used to be.
    const formerRecord = path.join(from, path.relative(to, record));
    const dotGit = newPath(path.resolve(formerRecord, readTextOrEmpty(path.join(record, 'gitdir')).trim()));
    if (!isInHome(dotGit) || readTextOrEmpty(dotGit) === '') continue;

    writeAtomically(dotGit, `gitdir: ${record}\n`);
    writeAtomically(path.join(record, 'gitdir'), `${dotGit}\n`);
  }
}
