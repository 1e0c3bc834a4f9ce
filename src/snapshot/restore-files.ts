import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove, readFolder, toFsPath } from '../system/file-names.ts';
import { flushToDisk, removeAbandonedTemporaries, temporaryPathIn } from '../system/files.ts';
import { sha256OfFile } from '../system/hash.ts';
import { fetchObjects, objectPath } from './objects.ts';
import {
  absolutePathIn,
  type Change,
  type FileState,
  GIT_HOOKS,
  isLink,
  pathsOf,
  reversed,
  type Snapshot,
} from './snapshot.ts';
import { lstatIfPresent } from './walk.ts';

type Destination = Pick<Snapshot, 'workspace' | 'hooksFolder'>;

const PERMISSION_BITS = 0o7777;

/** Both sides must be intact in the store: the one to bring back, and the one that it overwrites. */
export function isRestorable({ before, after }: Change): boolean {
  return [before, after].every((state) => state === null || sha256OfFile(objectPath(state.hash)) === state.hash);
}

/** What stands where a file must go and is not itself being removed: a folder with other content, or a file or link above it. */
export function obstaclesTo(now: Destination, changes: readonly Change[]): string[] {
  const removed = new Set(pathsOf(changes.filter(({ after }) => after === null)));
  const statsOf = (file: string) => lstatIfPresent(absolutePathIn(now, file));

  const remainsIn = (file: string): string[] => {
    if (statsOf(file)?.isDirectory())
      return readFolder(absolutePathIn(now, file)).flatMap((name) => remainsIn(`${file}/${name}`));
    return statsOf(file) === undefined || removed.has(file) ? [] : [file];
  };

  return changes.flatMap(({ path: file, before, after }) => {
    if (after === null || file.startsWith(`${GIT_HOOKS}/`)) return [];

    const blocker = [...foldersAbove(file)].findLast((folder) => statsOf(folder)?.isDirectory() === false);
    if (blocker !== undefined) return removed.has(blocker) ? [] : [blocker];
    return before === null ? remainsIn(file) : [];
  });
}

/** The changes that put these back. One that cannot be put back without losing content is left out. */
export async function reversalsOf(changes: readonly Change[], now: Snapshot): Promise<Change[]> {
  const states = changes.flatMap(({ path, before, after }) => [before, after].map((state) => ({ path, state })));
  await fetchObjects(now.repositories, states);

  const reversals = changes.filter(isRestorable).map(reversed);
  if (obstaclesTo(now, reversals).length === 0) return reversals;
  return reversals.filter((reversal) => obstaclesTo(now, [reversal]).length === 0);
}

/** Copies into `folder` what these changes are about to overwrite or delete, and returns its paths. */
export function keepCopies(changes: readonly Change[], folder: string): string[] {
  const copies = changes.map(reversed).filter(({ after }) => after !== null);
  restoreFiles({ workspace: folder, hooksFolder: null }, copies);
  return pathsOf(copies);
}

type StagedFiles = Map<string, string | Buffer>;

/** Writes the new contents into a folder on the workspace's disk, so that `restoreFiles` has only to rename them. */
export function stageFiles(changes: readonly Change[], folder: string): StagedFiles {
  return new Map(changes.flatMap(({ path: file, after }) => (after === null ? [] : [[file, stage(after, folder)]])));
}

/** Brings each file to the state after its change, one atomic step at a time. */
export function restoreFiles(now: Destination, changes: readonly Change[], staged?: StagedFiles): void {
  const folders = new Set(pathsOf(changes).map((file) => path.dirname(absolutePathIn(now, file))));
  for (const folder of folders) removeAbandonedTemporaries(folder);

  for (const { path: file, after } of changes) {
    if (after !== null) continue;

    fs.rmSync(toFsPath(absolutePathIn(now, file)), { force: true });
    if (!file.startsWith(`${GIT_HOOKS}/`)) removeEmptyFoldersAbove(now, file);
  }

  for (const { path: file, after } of changes) {
    if (after === null) continue;

    const destination = absolutePathIn(now, file);
    fs.mkdirSync(toFsPath(path.dirname(destination)), { recursive: true });
    // `obstaclesTo` has made sure that such a folder holds no file.
    if (lstatIfPresent(destination)?.isDirectory()) fs.rmSync(toFsPath(destination), { recursive: true });
    moveInto(destination, staged?.get(file) ?? stage(after, path.dirname(destination)));
  }
}

/** Writes the content to a temporary file in `folder`, and returns its path. */
function stage(state: FileState, folder: string): string | Buffer {
  const temporary = toFsPath(temporaryPathIn(folder));
  try {
    if (isLink(state)) {
      fs.symlinkSync(fs.readFileSync(objectPath(state.hash)), temporary);
    } else {
      fs.copyFileSync(objectPath(state.hash), temporary, fs.constants.COPYFILE_FICLONE);
      flushToDisk(temporary);
      fs.chmodSync(temporary, state.mode & PERMISSION_BITS);
    }
    return temporary;
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function moveInto(destination: string, temporary: string | Buffer): void {
  try {
    fs.renameSync(temporary, toFsPath(destination));
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function removeEmptyFoldersAbove(now: Destination, file: string): void {
  try {
    for (const folder of foldersAbove(file)) fs.rmdirSync(toFsPath(absolutePathIn(now, folder)));
  } catch {
    // The first folder that is not empty stays, and so do those above it.
  }
}
