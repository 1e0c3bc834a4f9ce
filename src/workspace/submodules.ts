import path from 'node:path';
import { askGit } from './git.ts';
import { isSubmoduleEntry, readIndexEntries } from './repository.ts';
import { isWorktree } from './worktrees.ts';

/** Those with an edited file, or a commit that no remote has. A worktree's submodules are clones that go with it. */
export async function submodulesWithOwnWork(tree: string): Promise<string[]> {
  const found: string[] = [];
  for (const [file, entries] of await readIndexEntries(tree)) {
    const isSubmodule = entries.some(isSubmoduleEntry);
    if (isSubmodule && isWorktree(path.join(tree, file)) && (await hasOwnWork(path.join(tree, file)))) found.push(file);
  }
  return found;
}

export async function hasOwnWork(cwd: string): Promise<boolean> {
  const edits = await askGit(['status', '--porcelain', '--untracked-files=no'], { cwd });
  const commits = await askGit(['rev-list', '-1', 'HEAD', '--branches', '--not', '--remotes', '--tags'], { cwd });
  return edits !== '' || commits !== '' || (await submodulesWithOwnWork(cwd)).length > 0;
}
