import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hashConfiguration } from '../git/config.ts';
import { type GitFolders, gitFoldersOf, type Location } from '../git/locate.ts';
import { readHead, readIntactHead, requireWorkingGit } from '../git/repository.ts';
import { isBelowAny } from './compare.ts';
import { readGitState } from './git-state.ts';
import { type GitPosition, type RepositoryView, recallRepository, viewRepository } from './repositories.ts';
import { ownRepository, type Snapshot } from './snapshot.ts';
import { unlessGone } from './walk.ts';

/* What a snapshot needs to know of git: which repositories there are, and which files they keep in view. */

interface Request {
  workspace: string;
  unwatched: string[];
  pinned: string[];
  /** The snapshot whose lens this one looks through. `previous` is merely the last that was taken. */
  earlier?: Snapshot;
  mayBeWrecked?: boolean;
}

/** What every snapshot asks git. HEAD is null here unless it is intact. */
export async function startReading(workspace: string, git: GitFolders): Promise<GitPosition> {
  const [head, settings] = await Promise.all([readIntactHead(workspace), readSettings(workspace, git)]);
  return { head, settings };
}

/** A first snapshot must know what is tracked. A later one must be taken even if the worker has wrecked the repository. */
export async function viewOwnRepository(
  { git }: Location,
  { workspace, earlier, mayBeWrecked }: Request,
  reading: Promise<GitPosition> | null,
  previous: Snapshot | undefined,
): Promise<RepositoryView[]> {
  if (git === null || reading === null || (earlier && !ownRepository(earlier))) return [];

  const viewing = reading.then(async (position) => {
    const recalled =
      previous && position.head !== null ? unlessGone(() => recallRepository(previous, git, position)) : undefined;
    return (
      recalled ??
      viewRepository(workspace, '', git, { ...position, head: position.head ?? (await readHead(workspace)) })
    );
  });
  if (earlier === undefined) return [await viewing];

  const views = await orNothing(viewing);
  if (views.length === 0 && !mayBeWrecked) await requireWorkingGit(workspace);
  return views;
}

export async function viewNestedRepositories(workspace: string, folders: string[]): Promise<RepositoryView[]> {
  const views: RepositoryView[] = [];
  for (const folder of folders) {
    const git = gitFoldersOf(path.join(workspace, folder));
    if (git !== null) views.push(...(await orNothing(viewNested(workspace, folder, git))));
  }
  return views;
}

async function viewNested(workspace: string, folder: string, git: GitFolders): Promise<RepositoryView> {
  const root = path.join(workspace, folder);
  const [head, settings] = await Promise.all([readHead(root), readSettings(root, git)]);
  return viewRepository(workspace, folder, git, { head, settings });
}

async function readSettings(folder: string, git: GitFolders): Promise<GitPosition['settings']> {
  return { configurationHash: hashConfiguration(git), ...(await readGitState(folder, git)) };
}

function orNothing(viewing: Promise<RepositoryView>): Promise<RepositoryView[]> {
  return viewing.then(
    (view) => [view],
    () => [],
  );
}

/** The files in skipped folders that are watched all the same: those asked for, and those tracked or watched before. */
export function pinnedIn(
  skippedFolders: string[],
  views: RepositoryView[],
  { pinned, earlier, unwatched }: Request,
  previous?: Snapshot,
): string[] {
  if (skippedFolders.length === 0) return [];
  const skipped = new Set(skippedFolders);

  // While no folder is newly skipped, only what was pinned can lie in one. That spares a look at every path.
  const before = new Set(previous?.lens.skippedFolders);
  const wasPinned = skippedFolders.every((folder) => before.has(folder)) ? previous?.lens.pinnedFiles : undefined;
  const isComparable = wasPinned && isDeepStrictEqual(previous?.lens.unwatched, unwatched);
  const unseen = (previous && ownRepository(previous)?.unmatched)?.map(([file]) => file) ?? [];
  const candidates = earlier
    ? [...earlier.lens.pinnedFiles, ...(wasPinned ? [] : earlier.files.keys())]
    : views.flatMap((view) =>
        view.isRecalled && isComparable ? [...wasPinned, ...unseen].filter(view.isTracked) : [...view.trackedFiles()],
      );

  return [...new Set([...pinned, ...candidates].filter((file) => isBelowAny(skipped, file)))];
}
