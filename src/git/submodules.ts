import path from 'node:path';
import { tryGit } from './git.ts';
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

/** A repository that git cannot read may hold anything, and so counts. */
export async function hasOwnWork(cwd: string): Promise<boolean> {
  const edits = await tryGit(['status', '--porcelain', '--untracked-files=no'], { cwd });
  const commits = await tryGit(['rev-list', '-1', 'HEAD', '--branches', '--not', '--remotes', '--tags'], { cwd });
  return edits !== '' || commits !== '' || (await submodulesWithOwnWork(cwd)).length > 0;
}
