import path from 'node:path';
import { isSubmoduleEntry, readCommitEntries, readIndexEntries } from '../git/entries.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { foldersAbove, readFolder } from '../system/file-names.ts';
import { isFolder } from '../system/paths.ts';
import type { WantedFiles } from './clean-files.ts';
import { dependenciesOf, filesOfEntries } from './provision.ts';
import type { WorkspaceCopy } from './workspace-copy.ts';

/* A worktree of a commit has the project's files as they were committed, so nothing that git tracks is copied into it. */

export interface TrackedFiles {
  files: Set<string>;
  /** Those that hold a tracked file, and submodules. */
  folders: Set<string>;
}

/** What the commit has, and what the user's work tree tracks. Git is asked for the commit in `cwd`. */
export async function readTrackedFiles(repository: string, cwd: string, commit: string): Promise<TrackedFiles> {
  const listings = await Promise.all([readCommitEntries(cwd, commit), readIndexEntries(repository)]);
  const entries = listings.flatMap((listing) => [...listing]);
  const submodules = entries.filter(([, versions]) => versions.some(isSubmoduleEntry)).map(([file]) => file);
  const files = new Set(entries.map(([file]) => file));
  return { files, folders: new Set([...submodules, ...[...files].flatMap((file) => [...foldersAbove(file)])]) };
}

/** The outermost files and folders among these entries of the user's work tree that are neither tracked nor in `tree`. */
export function untrackedParts(entries: string[], tracked: TrackedFiles, repository: string, tree: string): string[] {
  return entries.flatMap((entry) => {
    const [source, present] = [path.join(repository, entry), lstatIfPresent(path.join(tree, entry))];
    if (!isFolder(source) || !(tracked.folders.has(entry) || present?.isDirectory()))
      return tracked.files.has(entry) || present !== undefined ? [] : [entry];

    const inside = readFolder(source).flatMap((name) => (name === '.git' ? [] : path.posix.join(entry, name)));
    return untrackedParts(inside, tracked, repository, tree);
  });
}

/** The user's dependencies, but for those of a submodule, or of a folder that only the user has. */
export async function dependenciesFor(
  { files, folders }: TrackedFiles,
  repository: string,
  { withDependencies, unwatched }: { withDependencies: boolean; unwatched: string[] },
): Promise<string[]> {
  const found = withDependencies ? dependenciesOf(await takeSnapshot(repository, unwatched)) : [];
  const isInProject = (folder: string) => folder === '.' || folders.has(folder);
  return found.filter((entry) => isInProject(path.posix.dirname(entry)) && !isBelowAny(files, entry));
}

export function untrackedFilesOf(copy: WorkspaceCopy, entries: string[], tracked: TrackedFiles): WantedFiles {
  return new Map([...filesOfEntries(copy, entries)].filter(([file]) => !tracked.files.has(file)));
}
