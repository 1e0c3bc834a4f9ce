import fs from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { toFsPath } from '../system/file-names.ts';
import type { CleanCheckout } from './clean.ts';
import { copyIgnored, ignoredFiles, type WantedFiles } from './clean-files.ts';
import { type IgnoredFiles, type IgnoredKind, isSameWrite } from './ignored-files.ts';

/*
 * What a task's workers changed that no patch carries. Before a worker starts, the ignored files are copied into the
 * clean checkout. Afterwards, the copy of each one that it changed is moved to the run's folder.
 */

export interface ChangeOutsidePatch {
  path: string;
  kind: IgnoredKind;
  /** The file's stamp as the worker left it. Null if it deleted the file. */
  left: string | null;
  isNew: boolean;
  /** A copy of what the worker replaced. Null if there was nothing, or no copy was kept. */
  original: string | null;
}

/** Larger files are copied only when checks need them. Workers rarely edit them, and they take up most of the space. */
const LARGEST_COPIED_AHEAD = 16 * 1024 * 1024;
const MOST_BYTES_AHEAD = 2 * 1024 ** 3;

/** Those that still stand. A file that somebody has written since, by installing again for instance, is theirs. */
export function stillStanding(earlier: ChangeOutsidePatch[], now: IgnoredFiles): ChangeOutsidePatch[] {
  return earlier.filter(({ path: file, left }) => isSameWrite(left, now.get(file)?.stamp ?? null));
}

/** The ignored files as they would be if no worker had touched them. */
export function untouchedFiles(clean: CleanCheckout, listed: IgnoredFiles, changes: ChangeOutsidePatch[]): WantedFiles {
  const wanted = ignoredFiles(clean, listed);

  for (const change of changes) {
    const { path: file, original } = change;
    wanted.delete(file);
    if (original === null) continue;

    const copyTo = (destination: string) => {
      copyIgnored(clean, file, change, original, destination);
      return true;
    };
    wanted.set(file, { id: original, copyTo });
  }
  return wanted;
}

/** Marks the files that are not worth copying before a worker, smallest first within the limit. */
export function copiedAhead(wanted: WantedFiles, listed: IgnoredFiles): WantedFiles {
  const sizeOf = (file: string) => listed.get(file)?.size ?? 0;
  let total = 0;

  return new Map(
    [...wanted]
      .sort(([one], [other]) => sizeOf(one) - sizeOf(other))
      .map(([file, entry]) => {
        total += sizeOf(file);
        return [file, { ...entry, canWait: sizeOf(file) > LARGEST_COPIED_AHEAD || total > MOST_BYTES_AHEAD }];
      }),
  );
}

interface Listings {
  before: IgnoredFiles;
  after: IgnoredFiles;
  /** What earlier workers changed, and still stood in `before`. */
  earlier: ChangeOutsidePatch[];
}

/** All that the task's workers have changed, this one included. Originals are moved into `keptFolder`. */
export function findChangesOutsidePatch(clean: CleanCheckout, listings: Listings, keptFolder: string) {
  const { before, after, earlier } = listings;
  const changes = new Map(earlier.map((change) => [change.path, change]));

  for (const file of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(file), after.get(file)];
    const kind = (was ?? is)?.kind;
    if (kind === undefined || was?.stamp === is?.stamp) continue;

    const left = is?.stamp ?? null;
    const first = changes.get(file);
    if (first !== undefined) {
      if (first.isNew && left === null) changes.delete(file);
      else changes.set(file, { ...first, left });
      continue;
    }

    const copy = was && clean.copyOf(file, was.stamp);
    const original = copy ? path.join(keptFolder, String(changes.size)) : null;
    if (copy && hasSameContent(copy, path.join(clean.workspace, file))) continue;
    if (copy && original) {
      fs.mkdirSync(keptFolder, { recursive: true });
      fs.renameSync(toFsPath(copy), original);
    }
    changes.set(file, { path: file, kind, left, isNew: was === undefined, original });
  }
  return [...changes.values()];
}

/** Installing the same packages again rewrites every file, and changes none. */
function hasSameContent(one: string, other: string): boolean {
  const [first, second] = [lstatIfPresent(one), lstatIfPresent(other)];
  if (first === undefined || first.mode !== second?.mode || first.size !== second.size) return false;

  const read = (file: string) =>
    first.isFile() ? fs.readFileSync(toFsPath(file)) : fs.readlinkSync(toFsPath(file), 'buffer');
  return read(one).equals(read(other));
}
