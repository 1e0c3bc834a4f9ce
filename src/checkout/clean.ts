import fs from 'node:fs';
import path from 'node:path';
import { isRecordable, lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { orUndefined } from '../system/errors.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { ifPresent, readOwnJson, readTextOrEmpty, removeTree, writeAtomically } from '../system/files.ts';
import { isFolder, relocate } from '../system/paths.ts';
import type { Checkout, CleanSpec } from './checkout.ts';
import { stampNow, stampOf } from './ignored-files.ts';

/** A file that a clean checkout is to have. */
export interface WantedFile {
  /** Two files with the same id have the same content, so the copy can stay. */
  id: string;
  /** Writes it. False if its content can no longer be had. */
  copyTo(destination: string): boolean;
  /** A copy that is there stays, but none is made yet. */
  canWait?: boolean;
}

/** For each file in the checkout: what it is a copy of, and its own stamp, which shows whether it has been written since. */
type Contents = Map<string, { id: string; stamp: string }>;

const CONTENTS_FILE = 'contents.json';
const OWNER_FILE = 'workspace';

/**
 * A real copy of a workspace's files and dependencies, for checks to run in. It is kept between runs, and only what
 * differs is copied again. The runs of one working tree take turns, so no two use it at once.
 */
export class CleanCheckout implements Checkout {
  readonly root: string;
  /** The copy of the working tree's root, which is `root` unless the workspace is only a folder of the tree. */
  readonly tree: string;
  readonly workspace: string;
  readonly #folder: string;
  #contents: Contents | undefined;

  constructor({ folder, of: { workspace, prefix } }: CleanSpec) {
    this.#folder = folder;
    this.workspace = workspace;
    // Some tools take the project's name from its folder.
    this.tree = path.join(folder, 'files', path.basename(workspace.slice(0, workspace.length - prefix.length)));
    this.root = path.resolve(this.tree, prefix);
  }

  /** Whatever names the workspace, such as an activated Python environment, names the copy instead. */
  environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    const own = Object.entries(inherited).flatMap(([name, value = '']) =>
      name.startsWith('AGENTCTL_') || this.relocate(value) === value ? [] : [[name, this.relocate(value)]],
    );
    // A package that is installed as editable in an environment outside the workspace would be imported from the workspace.
    const pythonPath = [path.join(this.root, 'src'), this.root, this.relocate(inherited.PYTHONPATH ?? '')];
    return {
      ...Object.fromEntries(own),
      PYTHONPATH: pythonPath.filter(Boolean).join(path.delimiter),
      GIT_CEILING_DIRECTORIES: path.dirname(this.tree),
    };
  }

  relocate(text: string): string {
    return relocate(text, this.workspace, this.root);
  }

  /** Leaves exactly these files in it. Build output goes too, since a build tool could take it for current. */
  fill(wanted: ReadonlyMap<string, WantedFile>): void {
    const earlier = this.#readContents();
    const contents: Contents = new Map();
    writeAtomically(path.join(this.#folder, OWNER_FILE), this.workspace, { durable: false });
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

    this.#contents = contents;
    writeAtomically(path.join(this.#folder, CONTENTS_FILE), JSON.stringify([...contents]), { durable: false });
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
    const read = () => readOwnJson<[string, { id: string; stamp: string }][]>(path.join(this.#folder, CONTENTS_FILE));
    this.#contents ??= new Map(orUndefined(read));
    return this.#contents;
  }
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

/** Of the clean checkouts in `parent`, those whose workspace is gone, or that have not been used since `time`. */
export function unusedCleanCheckouts(parent: string, time: number): string[] {
  const folders = (ifPresent(() => fs.readdirSync(parent)) ?? []).map((name) => path.join(parent, name));

  return folders.filter((folder) => {
    const owner = path.join(folder, OWNER_FILE);
    const usedAt = lstatIfPresent(owner)?.mtimeMs;
    return usedAt !== undefined && (usedAt <= time || !isFolder(readTextOrEmpty(owner)));
  });
}
