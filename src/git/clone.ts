import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, removeTree } from '../system/files.ts';
import { borrowObjects } from './borrow-objects.ts';
import { copySettings } from './clone-settings.ts';
import { git } from './git.ts';
import { gitFoldersOf } from './locate.ts';
import { readBranch, readHead } from './repository.ts';

/*
 * A checkout has a repository of its own, and only borrows the objects of the user's. A linked worktree would share the
 * stash, the configuration and the hooks, and git would give its hooks a GIT_DIR that leads to the user's repository.
 * The files are written here, because `git clone` would rename the branches and leave the settings behind.
 */

const COPIED_REFS = ['refs/heads', 'refs/tags', 'refs/remotes'];

/**
 * Gives `root` a new repository with the refs, HEAD and settings of the work tree `source`, and an empty index. If `source`
 * has no repository, neither has the new one any commit.
 */
export async function cloneInto(root: string, source: string): Promise<void> {
  const gitDir = path.join(root, '.git');
  const write = (file: string, content: string | Buffer) => fs.writeFileSync(path.join(gitDir, file), content);
  removeTree(gitDir);
  for (const folder of ['objects/info', 'refs/heads', 'refs/tags'])
    fs.mkdirSync(path.join(gitDir, folder), { recursive: true });

  const folders = gitFoldersOf(source);
  if (folders === null) return write('HEAD', 'ref: refs/heads/main\n');

  borrowObjects(root, folders);
  ifPresent(() => fs.copyFileSync(path.join(folders.commonDir, 'shallow'), path.join(gitDir, 'shallow')));
  const [refs, branch] = await Promise.all([
    git(['for-each-ref', '--format=%(objectname) %(refname)', ...COPIED_REFS], { cwd: source }),
    readBranch(source),
    copySettings(root, source),
  ]);
  write('packed-refs', refs);
  write('HEAD', `${branch === null ? await readHead(source) : `ref: refs/heads/${branch}`}\n`);
}
