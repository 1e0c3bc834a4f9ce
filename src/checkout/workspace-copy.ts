import fs from 'node:fs';
import path from 'node:path';
import { isBelowAny } from '../snapshot/compare.ts';
import { isRecordable, lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { sumBy } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { readOwnJson, removeTree, writeAtomically } from '../system/files.ts';
import { isFolder, realPath, relocate } from '../system/paths.ts';
import { stampNow, stampOf } from './ignored-files.ts';

/** A file that a copy is to have. */
export interface WantedFile {
  /** Two files with the same id have the same content, so the copy can stay. */
  id: string;
  /** Writes it. False if its content can no longer be had. */
  copyTo(destination: string): boolean;
  /** A copy that is there stays, but none is made yet. */
  canWait?: boolean;
}

/** For each file in the copy: what it is a copy of, and its own stamp, which shows whether it has been written since. */
type Contents = Map<string, { id: string; stamp: string }>;

const SPARE_FILES = 'files';
const SPARE_CONTENTS = 'contents.json';

/** A real copy of a workspace's files. It knows what it holds, so only what differs is copied again. */
export class WorkspaceCopy {
  readonly root: string;
  /** What it is a copy of. */
  readonly workspace: string;
  readonly #contentsFile: string;
  #contents: Contents | undefined;

  constructor(root: string, workspace: string, contentsFile: string) {
    this.root = root;
    this.workspace = workspace;
    this.#contentsFile = contentsFile;
  }

  relocate(text: string): string {
    return relocate(text, this.workspace, this.root);
  }

  /** The variables that name the workspace, such as those of an activated Python environment, now naming the copy. */
  relocateVariables(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    const changed = Object.entries(inherited).flatMap(([name, value = '']) =>
      name.startsWith('AGENTCTL_') || this.relocate(value) === value ? [] : [[name, this.relocate(value)]],
    );
    return Object.fromEntries(changed);
  }

  /** Leaves exactly these files in it. Build output goes too, since a build tool could take it for current. */
  fill(wanted: ReadonlyMap<string, WantedFile>): void {
    const earlier = this.#readContents();
    const contents: Contents = new Map();
    fs.mkdirSync(this.root, { recursive: true });

    removeAllBut(this.root, '', (file, stamp) => {
      const copy = earlier.get(file);
      if (copy?.stamp === stamp && copy.id === wanted.get(file)?.id) contents.set(file, copy);
      return contents.has(file);
    });

    for (const [file, { id, copyTo, canWait }] of wanted) {
      if (contents.has(file) || canWait) continue;

      const destination = path.join(this.root, file);
      const stamp = this.#makeFolderFor(file) && unlessGone(() => copyTo(destination)) && stampNow(destination);
      if (stamp) contents.set(file, { id, stamp });
    }

    this.#saveContents(contents);
  }

  /** Copies again those of these files that have been written since `fill`, and leaves everything else as it is. */
  restore(wanted: ReadonlyMap<string, WantedFile>): void {
    for (const [file, { id, copyTo }] of wanted) {
      if (this.copyOf(file, id) !== undefined || !this.#makeFolderFor(file)) continue;

      const destination = path.join(this.root, file);
      removeTree(destination);
      unlessGone(() => copyTo(destination));
    }
  }

  /** The path of its copy of a file, if that has this id and has not been written since. */
  copyOf(file: string, id: string): string | undefined {
    const copy = this.#readContents().get(file);
    const absolute = path.join(this.root, file);
    return copy?.id === id && copy.stamp === stampNow(absolute) ? absolute : undefined;
  }

  /**
   * Copies those of these files that it lacks, and those whose source has changed while the copy has not. Whatever has been
   * written here stays as it is.
   */
  update(wanted: ReadonlyMap<string, WantedFile>): void {
    const contents = this.#readContents();
    for (const [file, { id, copyTo }] of wanted) {
      const destination = path.join(this.root, file);
      const isDue =
        contents.get(file)?.id !== id && (lstatIfPresent(destination) === undefined || this.isAsCopied(file));
      if (!isDue || !this.#makeFolderFor(file)) continue;

      fs.rmSync(toFsPath(destination), { force: true });
      const stamp = unlessGone(() => copyTo(destination)) && stampNow(destination);
      if (stamp) contents.set(file, { id, stamp });
    }
    this.#saveContents(contents);
  }

  /** Whether the file was copied here, and has not been written since. */
  isAsCopied(file: string): boolean {
    return this.#readContents().get(file)?.stamp === stampNow(path.join(this.root, file));
  }

  /** Moves these folders to `spare`, for `takeSpare`. Returns their size, as they were copied. */
  giveToSpare(folders: string[], spare: string): number {
    const given = new Set(folders);
    const contents = [...this.#readContents()].filter(([file]) => isBelowAny(given, file));
    writeAtomically(path.join(spare, SPARE_CONTENTS), JSON.stringify(contents), { durable: false });

    for (const folder of folders) {
      const [source, destination] = [path.join(this.root, folder), path.join(spare, SPARE_FILES, folder)];
      if (realPath(source) !== path.join(realPath(this.root), folder) || !isFolder(source)) continue;
      fs.mkdirSync(path.dirname(destination), { recursive: true });
      fs.renameSync(source, destination);
    }
    return sumBy(contents, ([, { stamp }]) => Number.parseInt(stamp, 10));
  }

  /** Begins with the files of an earlier copy. Renaming keeps their stamps, so the next `fill` can tell which are still good. */
  takeSpare(spare: string): void {
    if (!isFolder(path.join(spare, SPARE_FILES))) return;

    removeTree(this.root);
    fs.mkdirSync(path.dirname(this.root), { recursive: true });
    fs.renameSync(path.join(spare, SPARE_FILES), this.root);
    this.#saveContents(readContents(path.join(spare, SPARE_CONTENTS)));
  }

  /** False if a file or a link stands in the way. Writing through a link could reach the workspace. */
  #makeFolderFor(file: string): boolean {
    const parent = path.posix.dirname(file);
    if (parent === '.') return true;
    if (!this.#makeFolderFor(parent)) return false;

    const stats = lstatIfPresent(path.join(this.root, parent));
    if (stats === undefined) fs.mkdirSync(toFsPath(path.join(this.root, parent)));
    return stats?.isDirectory() ?? true;
  }

  #readContents(): Contents {
    this.#contents ??= readContents(this.#contentsFile);
    return this.#contents;
  }

  #saveContents(contents: Contents): void {
    this.#contents = contents;
    writeAtomically(this.#contentsFile, JSON.stringify([...contents]), { durable: false });
  }
}

function readContents(file: string): Contents {
  return new Map(orUndefined(() => readOwnJson<[string, { id: string; stamp: string }][]>(file)));
}

/** Returns whether anything is left in the folder. */
function removeAllBut(root: string, folder: string, isKept: (file: string, stamp: string) => boolean): boolean {
  let hasFiles = false;

  for (const name of unlessGone(() => readFolder(path.join(root, folder))) ?? []) {
    const file = path.posix.join(folder, name);
    const absolute = path.join(root, file);
    const stats = lstatIfPresent(absolute);
    const stays = stats?.isDirectory()
      ? orUndefined(() => removeAllBut(root, file, isKept))
      : isRecordable(stats) && isKept(file, stampOf(stats));

    if (stays) hasFiles = true;
    else if (stats?.isDirectory()) removeTree(absolute);
    else fs.rmSync(toFsPath(absolute), { force: true });
  }
  return hasFiles;
}
