import fs from 'node:fs';
import path from 'node:path';
import {
  differingEntries,
  type Entries,
  isEmptyEntry,
  isSubmoduleEntry,
  objectIdOf,
  readCommitEntries,
  readIndexEntries,
  readIndexFlags,
} from '../git/entries.ts';
import type { GitFolders } from '../git/locate.ts';
import { sha256OfFile } from '../system/hash.ts';
import { isWithin } from '../system/paths.ts';
import { storeStagedBlobs } from './objects.ts';
import { ownRepository, type RepositoryState, type Snapshot } from './snapshot.ts';

/** What git knows of the files in one repository, by their path from the workspace root. */
export interface RepositoryView {
  folder: string;
  isRecalled: boolean;
  isTracked(file: string): boolean;
  trackedFiles(): Iterable<string>;
  /** A file's object id in HEAD, if the repository can be relied on to bring it back. */
  committedBlob(file: string): string | undefined;
  /** Its record in a snapshot of these files, which differ from the last one's at the `changed` paths. */
  stateWith(files: Snapshot['files'], changed: string[]): RepositoryState;
}

export interface GitPosition {
  head: string | null;
  settings: Pick<RepositoryState, 'configurationHash' | 'branch' | 'gitState'>;
}

/** Reads a repository's HEAD and index, and keeps a copy of what is staged. */
export async function viewRepository(
  workspace: string,
  folder: string,
  git: GitFolders,
  { head, settings }: GitPosition,
): Promise<RepositoryView> {
  const root = path.join(workspace, folder);
  const hashAtFirst = indexHashOf(git);
  const [inHead, inIndex] = await Promise.all([readCommitEntries(root, head), readIndexEntries(root)]);
  const staged = [...differingEntries(inHead, inIndex)];
  const flags = await readIndexFlags(
    root,
    staged.some(([, entries]) => entries.some(isEmptyEntry)),
  );
  // If the index was rewritten meanwhile, nobody knows which one git listed, and the view must not be recalled.
  const indexHash = indexHashOf(git) === hashAtFirst ? hashAtFirst : undefined;

  const stagedFiles = staged.flatMap(([, entries]) => entries).filter((entry) => !isSubmoduleEntry(entry));
  await storeStagedBlobs(git.gitDir, stagedFiles.map(objectIdOf));

  // Deleting the folder of a nested clone takes its history along. A submodule's history lives elsewhere.
  const isSelfContained = folder !== '' && isWithin(root, git.commonDir);
  const [tracked, committed] = [below(folder, inIndex), below(folder, isSelfContained ? new Map() : inHead)];
  const committedBlob = (file: string) => {
    const entry = committed.get(file)?.[0];
    return entry && objectIdOf(entry);
  };

  const state = { folder, gitDir: git.commonDir, head, staged, flags, ...settings };
  return {
    folder,
    isRecalled: false,
    isTracked: (file) => tracked.has(file),
    trackedFiles: () => tracked.keys(),
    committedBlob,
    stateWith: (files) =>
      folder === '' ? { ...state, indexHash, unmatched: unmatchedIn(files, committed.keys(), committedBlob) } : state,
  };
}

/** The same view without asking git, if HEAD and the index are as an earlier snapshot found them. */
export function recallRepository(
  earlier: Snapshot,
  git: GitFolders,
  { head, settings }: GitPosition,
): RepositoryView | undefined {
  const was = ownRepository(earlier);
  // What is staged needs its copies kept, and a nested repository's files would pass for this one's.
  const isSimple = was?.staged.length === 0 && earlier.repositories.length === 1 && was.flags !== undefined;
  if (!isSimple || was.unmatched === undefined || was.head !== head || was.gitDir !== git.commonDir) return undefined;
  if (was.indexHash === undefined || was.indexHash !== indexHashOf(git)) return undefined;

  const unmatched = new Map(was.unmatched);
  const committedBlob = (file: string) => {
    const state = earlier.files.get(file);
    return state?.committed ? state.blob : unmatched.get(file);
  };
  function* trackedFiles() {
    yield* unmatched.keys();
    for (const [file, state] of earlier.files) if (state.committed) yield file;
  }

  return {
    folder: '',
    isRecalled: true,
    isTracked: (file) => committedBlob(file) !== undefined,
    trackedFiles,
    committedBlob,
    stateWith(files, changed) {
      const inDoubt = new Set([...unmatched.keys(), ...changed.filter(committedBlob)]);
      return { ...was, ...settings, unmatched: unmatchedIn(files, inDoubt, committedBlob) };
    },
  };
}

function unmatchedIn(files: Snapshot['files'], inHead: Iterable<string>, blobOf: RepositoryView['committedBlob']) {
  const unmatched: [string, string][] = [];
  for (const file of inHead) if (!files.get(file)?.committed) unmatched.push([file, blobOf(file) ?? '']);
  return unmatched.sort(([one], [other]) => (one < other ? -1 : 1));
}

/** Empty when there is no index yet. Undefined for a pipe or a device in its place, which may have no end. */
function indexHashOf({ gitDir }: GitFolders): string | undefined {
  const index = path.join(gitDir, 'index');
  const stats = fs.statSync(index, { throwIfNoEntry: false });
  if (stats === undefined) return '';
  return stats.isFile() ? sha256OfFile(index) : undefined;
}

function below(folder: string, entries: Entries): Entries {
  return folder === '' ? entries : new Map([...entries].map(([file, value]) => [`${folder}/${file}`, value]));
}
