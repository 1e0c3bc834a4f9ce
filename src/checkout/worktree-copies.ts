import path from 'node:path';
import { unique } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { readOwnJson, removeTree, writeAtomically } from '../system/files.ts';
import { newId } from '../system/id.ts';
import { isFolder, relativePath } from '../system/paths.ts';
import { recordPath } from '../system/worktree-folders.ts';
import { CleanCheckout, cleanFolderOf } from './clean.ts';
import type { WantedFiles } from './clean-files.ts';
import { type CommitProvisions, filesOfEntries, matchCopyPatterns } from './provision.ts';
import { addSpare, takeSpare } from './spares.ts';
import { dependenciesFor, readTrackedFiles, untrackedFilesOf, untrackedParts } from './tracked-files.ts';
import { type WantedFile, WorkspaceCopy } from './workspace-copy.ts';

const CONTENTS_RECORD = 'contents.json';
const DEPENDENCIES_RECORD = 'dependencies.json';

/** The files that a worktree has from the user's work tree. An entry is a file or a folder, by its path from the root. */
export class WorktreeCopies extends WorkspaceCopy {
  /** The folder of the worktree in which runs happen. */
  readonly #runFolder: string;

  constructor(tree: string, repository: string, runFolder: string) {
    super(tree, repository, recordPath(tree, CONTENTS_RECORD));
    this.#runFolder = runFolder;
  }

  /** The entries that were copied as dependencies. */
  get dependencies(): string[] {
    return readOwnJson<string[]>(recordPath(this.root, DEPENDENCIES_RECORD)) ?? [];
  }

  /** Leaves exactly these files in the worktree, and begins with a spare if it is to have dependencies. */
  fillFromSpare(dependencies: string[], files: Iterable<[string, WantedFile]>): void {
    removeTree(this.root);
    this.#recordDependencies(dependencies);
    if (dependencies.length > 0) {
      takeSpare(this.workspace, (spare) => {
        this.takeSpare(path.join(spare, 'worktree'));
        this.#cleanCheckout().takeSpare(path.join(spare, 'clean'));
      });
    }

    const wanted: WantedFiles = new Map(files);
    // A link to a folder of dependencies has been replaced by that folder's files.
    for (const entry of dependencies) if (isFolder(path.join(this.workspace, entry))) wanted.delete(entry);
    this.fill(wanted);
  }

  /** Copies what the user has added to these entries, or changed in them. A file that was written or removed here stays so. */
  copyUsersChanges(entries: string[]): void {
    if (entries.length > 0) this.update(filesOfEntries(this, entries));
  }

  /** For copies that have been taken away. Their ids are new, since `update` skips what it has copied before. */
  replaceRemoved(files: string[]): void {
    const wanted = [...filesOfEntries(this, files)];
    this.update(new Map(wanted.map(([file, one]) => [file, { ...one, id: newId() }])));
  }

  /** In a worktree of a commit: the untracked entries that the patterns match, and that it lacks. Nothing is copied. */
  async findUncopied(patterns: string[], copied: string[]): Promise<string[]> {
    const { root, workspace } = this;
    const entries = matchCopyPatterns(workspace, patterns).entries.filter((entry) => !copied.includes(entry));
    if (entries.length === 0) return [];
    return untrackedParts(entries, await readTrackedFiles(workspace, root, 'HEAD'), workspace, root);
  }

  /** In a worktree of a commit: copies the packages that the user has installed since it was made. */
  async copyNewPackages(provisions: CommitProvisions): Promise<void> {
    const tracked = await readTrackedFiles(this.workspace, this.root, 'HEAD');
    const dependencies = await dependenciesFor(tracked, this.workspace, provisions);
    this.#recordDependencies(unique([...this.dependencies, ...dependencies]));
    this.update(untrackedFilesOf(this, dependencies, tracked));
  }

  /** Removes the worktree's folder and its clean checkout. Their dependencies become a spare, if that fits. */
  recycle(mostSpareBytes: number): void {
    const { dependencies } = this;
    const inRunFolder = dependencies
      .map((entry) => path.posix.relative(this.#prefix, entry))
      .filter((entry) => !entry.startsWith('..'));
    const fill = (spare: string) =>
      this.giveToSpare(dependencies, path.join(spare, 'worktree')) +
      this.#cleanCheckout().giveToSpare(inRunFolder, path.join(spare, 'clean'));

    if (dependencies.length > 0 && isFolder(this.root))
      orUndefined(() => addSpare(this.workspace, mostSpareBytes, fill));
    for (const folder of [this.root, cleanFolderOf(this.#runFolder)]) removeTree(folder);
    for (const record of [CONTENTS_RECORD, DEPENDENCIES_RECORD]) removeTree(recordPath(this.root, record));
  }

  #recordDependencies(dependencies: string[]): void {
    writeAtomically(recordPath(this.root, DEPENDENCIES_RECORD), JSON.stringify(dependencies), { durable: false });
  }

  get #prefix(): string {
    return this.#runFolder === this.root ? '' : `${relativePath(this.root, this.#runFolder)}/`;
  }

  #cleanCheckout(): CleanCheckout {
    const of = { workspace: this.#runFolder, prefix: this.#prefix };
    return new CleanCheckout({ kind: 'clean', folder: cleanFolderOf(this.#runFolder), of });
  }
}
