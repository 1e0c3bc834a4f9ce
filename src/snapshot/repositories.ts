import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hashConfiguration } from '../git/config.ts';
import {
  blobsOf,
  differingEntries,
  type GitEntries,
  isEmptyEntry,
  objectIdOf,
  readCommitEntries,
  readIndexEntries,
  readIndexFlags,
} from '../git/entries.ts';
import { type GitFolders, gitFoldersOf } from '../git/locate.ts';
import { readHead, readIntactHead, requireWorkingGit } from '../git/repository.ts';
import { sha256OfFile } from '../system/hash.ts';
import { isWithin } from '../system/paths.ts';
import { isBelowAny } from './compare.ts';
import { readGitState } from './git-state.ts';
import { storeStagedBlobs } from './objects.ts';
import { ownRepository, type RepositoryState, type Snapshot } from './snapshot.ts';
import { unlessGone } from './walk.ts';

/* What a snapshot needs to know of git: the repositories in a workspace, and the files that they track. */

/** What git knows of the files in one repository, by their path from the workspace root. */
export interface RepositoryView {
  folder: string;
  /** It was made from the previous snapshot, without asking git. */
  isCached: boolean;
  isTracked(file: string): boolean;
  trackedFiles(): Iterable<string>;
  /** A file's object id in HEAD, if the repository can be relied on to bring it back. */
  committedBlob(file: string): string | undefined;
  /** Its record in a snapshot of these files, which differ from the last one's at the `changed` paths. */
  stateWith(files: Snapshot['files'], changed: string[]): RepositoryState;
}

interface HeadAndSettings {
  git: GitFolders;
  head: string | null;
  settings: Pick<RepositoryState, 'configurationHash' | 'branch' | 'gitState'>;
}

export interface SnapshotRequest {
  workspace: string;
  unwatched: string[];
  pinned: string[];
  /** The snapshot whose coverage this one repeats. Elsewhere, `previous` is any earlier snapshot, used as a cache. */
  earlier?: Snapshot;
  /** A worker may have broken the repository. The snapshot then lacks it, rather than failing. */
  mayBeBroken?: boolean;
}

/** What every snapshot asks git, even with a cache. HEAD is null here unless git can read all of it. */
export async function readHeadAndSettings(root: string, git: GitFolders, headOf = readIntactHead) {
  const configurationHash = hashConfiguration(git);
  const [head, state] = await Promise.all([headOf(root), readGitState(root, git)]);
  return { git, head, settings: { configurationHash, ...state } };
}

/** A first snapshot must know what is tracked. A later one can do without, if the repository is broken. */
export async function viewOwnRepository(
  { workspace, earlier, mayBeBroken }: SnapshotRequest,
  reading: Promise<HeadAndSettings> | null,
  previous: Snapshot | undefined,
): Promise<RepositoryView[]> {
  if (reading === null || (earlier && !ownRepository(earlier))) return [];

  const viewing = reading.then(async (read) => {
    const { git, head } = read;
    const cached = previous && head !== null ? unlessGone(() => cachedView(previous, git, read)) : undefined;
    return cached ?? viewRepository(workspace, '', { ...read, head: head ?? (await readHead(workspace)) });
  });
  if (earlier === undefined) return [await viewing];

  const view = await viewing.catch(() => undefined);
  if (view === undefined && !mayBeBroken) await requireWorkingGit(workspace);
  return view === undefined ? [] : [view];
}

/** A repository that git cannot read is left out. */
export async function viewNestedRepositories(workspace: string, folders: string[]): Promise<RepositoryView[]> {
  const views: RepositoryView[] = [];
  for (const folder of folders) {
    const root = path.join(workspace, folder);
    const git = gitFoldersOf(root);
    if (git === null) continue;

    const viewing = readHeadAndSettings(root, git, readHead).then((read) => viewRepository(workspace, folder, read));
    const view = await viewing.catch(() => undefined);
    if (view !== undefined) views.push(view);
  }
  return views;
}

/** The files in skipped folders that are watched all the same: those asked for, and those tracked or watched before. */
export function pinnedFilesIn(
  skippedFolders: string[],
  views: RepositoryView[],
  { pinned, earlier, unwatched }: SnapshotRequest,
  previous?: Snapshot,
): string[] {
  if (skippedFolders.length === 0) return [];
  const skipped = new Set(skippedFolders);

  // While no folder is newly skipped, only what was pinned before can lie in one, so not every path need be tested.
  const before = new Set(previous?.lens.skippedFolders);
  const wasPinned = skippedFolders.every((folder) => before.has(folder)) ? previous?.lens.pinnedFiles : undefined;
  const isComparable = wasPinned && isDeepStrictEqual(previous?.lens.unwatched, unwatched);
  const unmatched = (previous && ownRepository(previous)?.unmatched)?.map(([file]) => file) ?? [];
  const candidates = earlier
    ? [...earlier.lens.pinnedFiles, ...(wasPinned ? [] : earlier.files.keys())]
    : views.flatMap((view) =>
        view.isCached && isComparable ? [...wasPinned, ...unmatched].filter(view.isTracked) : [...view.trackedFiles()],
      );

  return [...new Set([...pinned, ...candidates].filter((file) => isBelowAny(skipped, file)))];
}

/** Reads a repository's HEAD and index, and keeps a copy of what is staged. */
async function viewRepository(workspace: string, folder: string, read: HeadAndSettings): Promise<RepositoryView> {
  const { git, head, settings } = read;
  const root = path.join(workspace, folder);
  const hashAtFirst = indexHashOf(git);
  const [inHead, inIndex] = await Promise.all([readCommitEntries(root, head), readIndexEntries(root)]);
  const staged = [...differingEntries(inHead, inIndex)];
  const stagedEntries = staged.flatMap(([, entries]) => entries);
  const flags = await readIndexFlags(root, stagedEntries.some(isEmptyEntry));
  // If the index was rewritten meanwhile, nobody knows which one git listed, and the view must not serve as a cache.
  const indexHash = indexHashOf(git) === hashAtFirst ? hashAtFirst : undefined;
  await storeStagedBlobs(git.gitDir, blobsOf(stagedEntries));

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
    isCached: false,
    isTracked: (file) => tracked.has(file),
    trackedFiles: () => tracked.keys(),
    committedBlob,
    stateWith: (files) =>
      folder === '' ? { ...state, indexHash, unmatched: unmatchedIn(files, committed.keys(), committedBlob) } : state,
  };
}

/** The same view without asking git, if HEAD and the index are as an earlier snapshot found them. */
export function cachedView(
  earlier: Snapshot,
  git: GitFolders,
  { head, settings }: Omit<HeadAndSettings, 'git'>,
): RepositoryView | undefined {
  const was = ownRepository(earlier);
  // Staged files need their copies stored, and a nested repository's files would be mistaken for this one's.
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
    isCached: true,
    isTracked: (file) => committedBlob(file) !== undefined,
    trackedFiles,
    committedBlob,
    stateWith(files, changed) {
      const mayDiffer = new Set([...unmatched.keys(), ...changed.filter(committedBlob)]);
      return { ...was, ...settings, unmatched: unmatchedIn(files, mayDiffer, committedBlob) };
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

function below(folder: string, entries: GitEntries): GitEntries {
  return folder === '' ? entries : new Map([...entries].map(([file, value]) => [`${folder}/${file}`, value]));
}
