import { pathMatcher } from '../contract/scope.ts';
import { foldersAbove } from '../system/file-names.ts';
import { type Change, type Coverage, isSameState, type Snapshot } from './snapshot.ts';

/** Every difference, sorted by path. A file that one snapshot did not look for has not been created or deleted. */
export function compareSnapshots(first: Snapshot, second: Snapshot): Change[] {
  const firstCovers = coverageMatcher(first.lens);
  const secondCovers = coverageMatcher(second.lens);
  const changes: Change[] = [];

  const candidates =
    first.base.id === second.base.id
      ? [...first.base.changed, ...second.base.changed]
      : [...first.files.keys(), ...second.files.keys()];

  for (const path of new Set(candidates)) {
    const [before, after] = [first.files.get(path) ?? null, second.files.get(path) ?? null];
    if (isSameState(before, after)) continue;
    if ((before !== null || firstCovers(path)) && (after !== null || secondCovers(path)))
      changes.push({ path, before, after });
  }
  return changes.sort((one, other) => (one.path < other.path ? -1 : 1));
}

/** Tells whether a snapshot with this coverage looked for a path. */
export function coverageMatcher(lens: Coverage): (path: string) => boolean {
  const skipped = new Set(lens.skippedFolders);
  const pinned = new Set(lens.pinnedFiles);
  const isUnwatched = pathMatcher(lens.unwatched);

  return (path) => !isUnwatched(path) && (pinned.has(path) || !isBelowAny(skipped, path));
}

export function isBelowAny(folders: ReadonlySet<string>, path: string): boolean {
  for (const folder of foldersAbove(path)) if (folders.has(folder)) return true;
  return false;
}
