import type fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { CACHE_FILES, CACHE_FOLDERS, isLeadFile } from '../snapshot/special-files.ts';
import { isRecordable, lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { foldersAbove, readFolder } from '../system/file-names.ts';
import { isTemporaryPath } from '../system/files.ts';

/* The files of a workspace that no patch carries: dependencies, build output, and whatever else is ignored or unwatched. */

export type IgnoredKind = 'dependency' | 'build-output' | 'bytecode' | 'other';

export interface IgnoredFile {
  kind: IgnoredKind;
  size: number;
  stamp: string;
}

/** By path from the workspace root. */
export type IgnoredFiles = Map<string, IgnoredFile>;

/** An ignored folder with more files is neither compared nor copied. */
const MOST_FILES_IN_FOLDER = 300_000;

const DEPENDENCY_FOLDER = /^(?:node_modules|\.?venv|\.tox|\.nox|vendor|\.yarn|__pypackages__)$/;
const BUILD_FOLDER = /^(?:dist|_?build(?:[-_.].*)?|out|target|bin|obj|cmake-build-.*|\.(?:next|nuxt|svelte-kit))$/;
const BUILD_MARKERS = ['CMakeCache.txt', 'build.ninja', '.rustc_info.json'];
/** Test runners, editors and agents write these as they go, and checks do not load code from them. */
const SCRATCH_FOLDER =
  /^(?:coverage|htmlcov|\.(?:cache|vite.*|.*[-_]cache|idea|vscode|agentctl|claude|codex|gemini|opencode))$/;

/** Changes whenever the file is written or replaced. A process can set the modification time back, but not the change time. */
export function stampOf(stats: Pick<fs.Stats, 'size' | 'ino' | 'mtimeMs' | 'ctimeMs'>): string {
  return `${stats.size}:${stats.ino}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** The change time is left out, since it also moves when an installer links the file into some other project. */
export function isSameWrite(one: string | null, other: string | null): boolean {
  return one?.replace(/:[^:]*$/, '') === other?.replace(/:[^:]*$/, '');
}

export function stampNow(file: string): string | null {
  const stats = lstatIfPresent(file);
  return isRecordable(stats) ? stampOf(stats) : null;
}

/** Lists what is in the workspace and is none of the snapshot's own files. Caches are left out, but for Python's bytecode. */
export function listIgnoredFiles(snapshot: Snapshot, isLeftOut: (file: string) => boolean): IgnoredFiles {
  const { workspace, files } = snapshot;
  const found: IgnoredFiles = new Map();

  const add = (file: string, outer: IgnoredKind | null, into: IgnoredFiles): void => {
    const name = path.posix.basename(file);
    const isOwnFile = files.has(file) && !files.get(file)?.ignored;
    if (isOwnFile || name === '.git' || CACHE_FILES.has(name) || into.size > MOST_FILES_IN_FOLDER) return;

    const stats = lstatIfPresent(`${workspace}/${file}`);
    if (isRecordable(stats)) into.set(file, { kind: outer ?? 'other', size: stats.size, stamp: stampOf(stats) });
    if (!stats?.isDirectory() || isScratch(name, outer)) return;

    const names = unlessGone(() => readFolder(`${workspace}/${file}`)) ?? [];
    for (const inner of names) add(`${file}/${inner}`, kindOfFolder(name, names, outer), into);
  };

  for (const entry of ignoredEntries(snapshot)) {
    const inEntry: IgnoredFiles = new Map();
    add(entry, null, inEntry);
    if (inEntry.size > MOST_FILES_IN_FOLDER) continue;

    for (const [file, ignored] of inEntry) {
      const isSkipped = ignored.kind !== 'dependency' && (isLeftOut(file) || isLeadFile(file) || isTemporaryPath(file));
      if (!isSkipped) found.set(file, ignored);
    }
  }
  return found;
}

/** The outermost files and folders that the snapshot ignored or did not look at. */
function ignoredEntries({ workspace, files, lens }: Snapshot): string[] {
  const ignored = [...files].filter(([, state]) => state.ignored).map(([file]) => file);
  if (lens.unwatched.length === 0) return [...lens.skippedFolders, ...ignored];

  const known = new Set(files.keys().flatMap((file) => [...foldersAbove(file)]));
  const entries = ['', ...known].flatMap((folder) =>
    (unlessGone(() => readFolder(path.join(workspace, folder))) ?? []).map((name) => path.posix.join(folder, name)),
  );
  return entries.filter((entry) => !known.has(entry));
}

export function isScratch(name: string, outer: IgnoredKind | null): boolean {
  // A package may be called `coverage`.
  if (outer === 'dependency') return name.startsWith('.') && SCRATCH_FOLDER.test(name);
  return SCRATCH_FOLDER.test(name) || (CACHE_FOLDERS.has(name) && kindOfFolder(name, [], null) === 'other');
}

export function kindOfFolder(name: string, names: string[], outer: IgnoredKind | null): IgnoredKind {
  if (name === '__pycache__') return 'bytecode';
  if (outer === 'dependency' || outer === 'build-output') return outer;
  if (DEPENDENCY_FOLDER.test(name) || names.includes('pyvenv.cfg')) return 'dependency';

  const isBuilt = (outer === null && BUILD_FOLDER.test(name)) || BUILD_MARKERS.some((file) => names.includes(file));
  return isBuilt ? 'build-output' : 'other';
}
