import fs from 'node:fs';
import path from 'node:path';
import { pathMatcher } from '../contract/scope.ts';
import { checkOutFirst, cloneInto } from '../git/clone.ts';
import { isSubmoduleEntry, readIndexEntries } from '../git/entries.ts';
import { git, tryGit } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { type SupervisedGit, stopAbandonedGit } from '../git/supervised-git.ts';
import { oneAtATime } from '../git/worktrees.ts';
import { setIndexFlags } from '../snapshot/restore-index.ts';
import { ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { toFsPath } from '../system/file-names.ts';
import { removeTree, writeAtomically } from '../system/files.ts';
import { isFolder } from '../system/paths.ts';
import { ORIGIN_RECORD, recordPath } from '../system/worktree-folders.ts';
import { projectFiles } from './clean-files.ts';
import {
  type CommitProvisions,
  dependenciesOf,
  filesOfEntries,
  matchCopyPatterns,
  type Provisions,
} from './provision.ts';
import { dependenciesFor, readTrackedFiles, untrackedFilesOf, untrackedParts } from './tracked-files.ts';
import type { WorktreeCopies } from './worktree-copies.ts';
import { recordFilters } from './worktree-filters.ts';
import { recordRefs } from './worktree-refs.ts';

/* The two ways to make a worktree's folder and its repository. Each replaces whatever was there. */

/** Copies the user's work tree as `source` found it, with its index. Returns the patterns of `copy` that matched nothing. */
export async function copyWorkTree(
  copies: WorktreeCopies,
  source: Snapshot,
  provisions: Provisions,
): Promise<string[]> {
  const { root: tree, workspace: repository } = copies;
  const own = ownRepository(source);
  const index = own === undefined ? new Map<string, string[]>() : await readIndexEntries(repository);
  const submodules = [...index].filter(([, entries]) => entries.some(isSubmoduleEntry)).map(([file]) => file);

  const watched = [...source.files].filter(([, { ignored }]) => !ignored);
  const unwatched = [...index.keys()].filter(pathMatcher(source.lens.unwatched));
  const { entries, unmatched } = matchCopyPatterns(repository, provisions.copy);
  const dependencies = provisions.withDependencies ? dependenciesOf(source) : [];
  writeAtomically(recordPath(tree, ORIGIN_RECORD), repository);
  copies.fillFromSpare(dependencies, [
    ...filesOfEntries(copies, unique([...dependencies, ...entries])),
    ...filesOfEntries(copies, unwatched),
    ...projectFiles(copies, watched, source),
  ]);
  for (const folder of submodules) orUndefined(() => fs.mkdirSync(toFsPath(`${tree}/${folder}`), { recursive: true }));

  await cloneInto(tree, repository);
  const records = [...index].flatMap(([file, entries]) => entries.map((entry) => `${entry}\t${file}`));
  await git(['update-index', '-z', '--index-info'], { cwd: tree, input: records });
  if (own?.flags?.length) await setIndexFlags(tree, own.flags);
  // Until git has seen that the files are as its index says, every `git status` reads them all.
  await tryGit(['update-index', '-q', '--refresh'], { cwd: tree });
  return unmatched;
}

/** Checks out a branch or a commit. Returns the files and folders that `copy` brought, and its patterns that matched nothing. */
export async function checkOutRevision(
  copies: WorktreeCopies,
  { revision, isBranch }: { revision: string; isBranch: boolean },
  options: SupervisedGit,
  provisions: CommitProvisions,
) {
  const { root: tree, workspace: repository } = copies;
  await stopAbandonedGit(tree);
  await removeFolder(tree, repository);

  const tracked = await readTrackedFiles(repository, repository, isBranch ? `refs/heads/${revision}` : revision);
  const { entries, unmatched } = matchCopyPatterns(repository, provisions.copy);
  const copied = untrackedParts(entries, tracked, repository, tree);
  const dependencies = await dependenciesFor(tracked, repository, provisions);
  writeAtomically(recordPath(tree, ORIGIN_RECORD), repository);
  copies.fillFromSpare(dependencies, untrackedFilesOf(copies, [...dependencies, ...copied], tracked));

  await cloneInto(tree, repository);
  await Promise.all([recordRefs(tree), recordFilters(tree)]);
  await checkOutFirst(revision, isBranch, { ...options, cwd: tree });
  return { copied, unmatched };
}

/** With git's record of it, if it was a linked worktree. */
export function removeFolder(tree: string, repository: string): Promise<void> {
  return oneAtATime(async () => {
    removeTree(tree);
    const commonDir = locate(repository).git?.commonDir;
    if (commonDir === undefined || !isFolder(path.join(commonDir, 'worktrees'))) return;

    // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
    await tryGit(['worktree', 'remove', '--force', '--force', tree], { cwd: repository });
  });
}
