import fs from 'node:fs';
import path from 'node:path';
import { hasObject, objectPath } from '../snapshot/objects.ts';
import { type FileState, GIT_HOOKS, isLink, isSameState, type Snapshot } from '../snapshot/snapshot.ts';
import { groupBy, sumBy } from '../system/collections.ts';
import { toFsPath } from '../system/file-names.ts';
import { isWithin } from '../system/paths.ts';
import type { IgnoredFile, IgnoredFiles, IgnoredKind } from './ignored-files.ts';
import type { WantedFile, WorkspaceCopy } from './workspace-copy.ts';

/* How each sort of file gets into a clean checkout or a worktree. Nothing in the copy shares storage with the workspace or leads into it. */

export type WantedFiles = Map<string, WantedFile>;

/** An ignored folder that is larger, and holds no dependencies, is taken for data and left out. */
const LARGEST_FOLDER_BYTES = 1024 ** 3;
const LARGEST_RELOCATED_BYTES = 256 * 1024;

/**
 * The files in which installers write the absolute path of the project or of its Python environment. To install a
 * package again, they first delete the files that its `RECORD` names.
 */
const NAMES_WORKSPACE =
  /\/(?:\.?bin|Scripts)\/[^/]+$|\.(?:pth|egg-link)$|\/(?:__editable__[^/]*\.py|pyvenv\.cfg|direct_url\.json|RECORD)$/;
/** Older than any source, so that a build tool never takes an ignored object file for current. */
const LONG_AGO = new Date('2000-01-01');

/**
 * The project's own files. `current` says what the workspace holds now: a file that is the same there is copied from
 * there, and any other from the object store.
 */
export function projectFiles(
  clean: WorkspaceCopy,
  files: Iterable<[string, FileState]>,
  current: Snapshot,
): WantedFiles {
  const wanted: WantedFiles = new Map();

  for (const [file, state] of files) {
    if (file.startsWith(`${GIT_HOOKS}/`)) continue;

    const copyTo = (destination: string) => {
      if (hasObject(state)) copyObject(clean, file, state, destination);
      else if (isSameState(state, current.files.get(file)))
        copy(clean, file, path.join(clean.workspace, file), destination);
      else return false;
      return true;
    };
    wanted.set(file, { id: `${state.hash}:${state.mode}`, copyTo });
  }
  return wanted;
}

/** The ignored files that checks may need: no build output, and no large data. One that a check has rewritten is taken as it is. */
export function ignoredFiles(clean: WorkspaceCopy, listed: IgnoredFiles): WantedFiles {
  const others = groupBy(
    [...listed].filter(([, { kind }]) => kind === 'other'),
    ([file]) => file.split('/')[0],
  );
  const small = [...others.values()].filter((files) => sumBy(files, ([, { size }]) => size) <= LARGEST_FOLDER_BYTES);
  const dependencies = [...listed].filter(([, { kind }]) => kind === 'dependency');

  return new Map(
    [...dependencies, ...small.flat()].map(([file, ignored]) => {
      const source = path.join(clean.workspace, file);
      const copyTo = (destination: string) => {
        copyIgnored(clean, file, ignored, source, destination);
        return true;
      };
      return [file, { id: ignored.stamp, copyTo }];
    }),
  );
}

export function copyIgnored(
  clean: WorkspaceCopy,
  file: string,
  { kind }: Pick<IgnoredFile, 'kind'>,
  source: string,
  destination: string,
): void {
  const stats = copy(clean, file, source, destination);
  if (!stats.isFile()) return;

  if (mayNameWorkspace(file, kind) && stats.size <= LARGEST_RELOCATED_BYTES) relocateText(clean, destination);
  if (kind !== 'dependency') fs.utimesSync(toFsPath(destination), LONG_AGO, LONG_AGO);
}

/** A build folder names the sources by their absolute paths, so its copy would build those of the workspace. */
export function mayNameWorkspace(file: string, kind: IgnoredKind): boolean {
  return kind === 'build-output' || (kind === 'dependency' && NAMES_WORKSPACE.test(file));
}

function relocateText(clean: WorkspaceCopy, file: string): void {
  const text = fs.readFileSync(toFsPath(file), 'utf8');
  const relocated = clean.relocate(text);
  if (relocated === text || text.includes('\0')) return;

  // The first line of a script cannot name a program whose path has a space.
  const script = relocated.replace(/^#!(\/.* .*\/python[\d.]*)$/m, '#!/usr/bin/env -S "$1"');
  fs.writeFileSync(toFsPath(file), script);
}

function copy(clean: WorkspaceCopy, file: string, source: string, destination: string): fs.Stats {
  const stats = fs.lstatSync(toFsPath(source));
  if (stats.isSymbolicLink()) link(clean, file, fs.readlinkSync(toFsPath(source)), destination);
  else if (stats.isFile()) fs.copyFileSync(toFsPath(source), toFsPath(destination), fs.constants.COPYFILE_FICLONE);
  return stats;
}

function copyObject(clean: WorkspaceCopy, file: string, state: FileState, destination: string): void {
  if (isLink(state)) {
    link(clean, file, fs.readFileSync(objectPath(state.hash), 'utf8'), destination);
  } else {
    fs.copyFileSync(objectPath(state.hash), toFsPath(destination), fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(toFsPath(destination), state.mode & 0o777);
  }
}

/** A link into the workspace leads into the copy, and one that leaves the workspace leads where it did. */
function link(clean: WorkspaceCopy, file: string, target: string, destination: string): void {
  const resolved = path.resolve(clean.workspace, path.dirname(file), target);
  const inCopy = path.relative(
    path.dirname(destination),
    path.join(clean.root, path.relative(clean.workspace, resolved)),
  );
  const leadsThereToo =
    path.resolve(path.dirname(destination), target) === path.resolve(path.dirname(destination), inCopy);
  const inside = leadsThereToo ? target : inCopy || '.';
  fs.symlinkSync(isWithin(clean.workspace, resolved) ? inside : resolved, toFsPath(destination));
}
