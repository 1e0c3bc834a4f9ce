import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { gitFoldersOf, type Location } from '../locate.ts';
import { readHead } from '../repository.ts';
import { isBelowAny } from './compare.ts';
import { type RepositoryView, recallRepository, viewRepository } from './repositories.ts';
import { ownRepository, type Snapshot } from './snapshot.ts';
import { unlessGone } from './walk.ts';

/* What a snapshot needs to know of git: which repositories there are, and which files they keep in view. */

interface Request {
  workspace: string;
  unwatched: string[];
  pinned: string[];
  /** The snapshot whose lens this one looks through. `previous` is merely the last that was taken. */
  earlier?: Snapshot;
}

/** A first snapshot must know what is tracked. A later one must be taken even if the worker has wrecked the repository. */
export async function viewOwnRepository(
  { git }: Location,
  { workspace, earlier }: Request,
  intactHead: string | null,
  previous: Snapshot | undefined,
): Promise<RepositoryView[]> {
  if (git === null || (earlier && !ownRepository(earlier))) return [];

  const recalled =
    previous && intactHead !== null ? unlessGone(() => recallRepository(previous, git, intactHead)) : undefined;
  if (recalled !== undefined) return [recalled];

  const viewing = viewRepository(workspace, '', git, intactHead ?? (await readHead(workspace)));
  return earlier === undefined ? [await viewing] : orNothing(viewing);
}

export async function viewNestedRepositories(workspace: string, folders: string[]): Promise<RepositoryView[]> {
  const views: RepositoryView[] = [];
  for (const folder of folders) {
    const root = path.join(workspace, folder);
    const git = gitFoldersOf(root);
    if (git !== null) views.push(...(await orNothing(viewRepository(workspace, folder, git, await readHead(root)))));
  }
  return views;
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
