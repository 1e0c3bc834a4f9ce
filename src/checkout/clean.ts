import fs from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { ifPresent, readTextOrEmpty, writeAtomically } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { isFolder } from '../system/paths.ts';
import { storePath } from '../system/store.ts';
import type { Checkout, CleanSpec } from './checkout.ts';
import { type WantedFile, WorkspaceCopy } from './workspace-copy.ts';

/** The folder of the store that has a clean checkout for each workspace. */
export const CLEAN_CHECKOUTS = 'checkouts';
const OWNER_FILE = 'workspace';

export const cleanFolderOf = (workspace: string): string => storePath(CLEAN_CHECKOUTS, sha256(workspace).slice(0, 16));

/**
 * A copy of a workspace's files and dependencies, for checks to run in. It is kept between runs. The runs of one working
 * tree take turns, so no two use it at once.
 */
export class CleanCheckout extends WorkspaceCopy implements Checkout {
  /** The copy of the working tree's root, which is `root` unless the workspace is only a folder of the tree. */
  readonly tree: string;
  readonly #folder: string;

  constructor({ folder, of: { workspace, prefix } }: CleanSpec) {
    // Some tools take the project's name from its folder.
    const tree = path.join(folder, 'files', path.basename(workspace.slice(0, workspace.length - prefix.length)));
    super(path.resolve(tree, prefix), workspace, path.join(folder, 'contents.json'));
    this.tree = tree;
    this.#folder = folder;
  }

  environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    // A package that is installed as editable in an environment outside the workspace would be imported from the workspace.
    const pythonPath = [path.join(this.root, 'src'), this.root, this.relocate(inherited.PYTHONPATH ?? '')];
    return {
      ...this.relocateVariables(inherited),
      PYTHONPATH: pythonPath.filter(Boolean).join(path.delimiter),
      GIT_CEILING_DIRECTORIES: path.dirname(this.tree),
    };
  }

  override fill(wanted: ReadonlyMap<string, WantedFile>): void {
    writeAtomically(path.join(this.#folder, OWNER_FILE), this.workspace, { durable: false });
    super.fill(wanted);
  }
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
