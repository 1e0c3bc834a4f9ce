import { findHunks, type Hunk, linesOf, type Sides } from './conflict-hunks.ts';
import { type GitEntries, isSubmoduleEntry, objectIdOf, readCommitEntries } from './entries.ts';
import { askGit, git } from './git.ts';
import { renamesBetween } from './history.ts';

/** A file as one commit has it. */
export interface FileVersion {
  path: string;
  mode: string;
  id: string;
  lines: string[];
  /** False for a binary file, a symbolic link or a submodule. */
  isText: boolean;
}

/** A version is null where the commit has no such file. Those of the sides and the base may have another path. */
export interface ConflictedFile {
  path: string;
  base: FileVersion | null;
  ours: FileVersion | null;
  theirs: FileVersion | null;
  /** As git's merge left it. */
  merged: FileVersion | null;
  hunks: Hunk[];
}

interface Merge {
  ours: string;
  theirs: string;
  /** A commit of the merge as git left it. */
  marked: string;
  files: string[];
}

/** As in git's own test for a binary file. */
const BYTES_SEARCHED_FOR_NUL = 8000;

/** One at a time, since each may be large. */
export async function* readConflictedFiles(cwd: string, merge: Merge): AsyncGenerator<ConflictedFile> {
  const base = await askGit(['merge-base', merge.ours, merge.theirs], { cwd });
  const readSide = async (commit: string) => ({
    entries: await readCommitEntries(cwd, commit),
    renames: base === null ? [] : await renamesBetween(cwd, base, commit, { similarity: 50 }),
  });
  const [ours, theirs] = [await readSide(merge.ours), await readSide(merge.theirs)];
  const [inBase, inMerge] = [await readCommitEntries(cwd, base), await readCommitEntries(cwd, merge.marked)];
  const oldPaths = new Map([...ours.renames, ...theirs.renames].map(([from, to]) => [to, from]));

  for (const path of merge.files) {
    const oldPath = oldPaths.get(path) ?? path;
    const versionIn = ({ entries, renames }: typeof ours) =>
      readVersion(
        cwd,
        entries,
        entries.has(path) ? path : (renames.find(([from]) => from === oldPath)?.[1] ?? oldPath),
      );
    const versions = {
      base: await readVersion(cwd, inBase, oldPath),
      ours: await versionIn(ours),
      theirs: await versionIn(theirs),
      merged: await readVersion(cwd, inMerge, path),
    };
    yield { path, ...versions, hunks: findHunks(versions.merged?.lines ?? [], sidesOf(versions)) };
  }
}

export function sidesOf({ ours, theirs }: Pick<ConflictedFile, 'ours' | 'theirs'>): Sides {
  return { ours: ours?.lines ?? [], theirs: theirs?.lines ?? [] };
}

/** The content is the one that git stores, so line endings and filters of the work tree make no difference. */
export async function readVersion(cwd: string, entries: GitEntries, path: string): Promise<FileVersion | null> {
  const entry = entries.get(path)?.[0];
  if (entry === undefined) return null;

  const [mode, id] = [entry.slice(0, 6), objectIdOf(entry)];
  const content = isSubmoduleEntry(entry) ? Buffer.from(id) : await git(['cat-file', 'blob', id], { cwd });
  const isText = mode.startsWith('100') && !content.subarray(0, BYTES_SEARCHED_FOR_NUL).includes(0);
  return { path, mode, id, lines: linesOf(content), isText };
}
