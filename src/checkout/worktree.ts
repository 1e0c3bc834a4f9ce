import fs from 'node:fs';
import path from 'node:path';
import { pathMatcher } from '../contract/scope.ts';
import { checkOutFirst, cloneInto, fetchCommits } from '../git/clone.ts';
import { copySettings } from '../git/clone-settings.ts';
import { isSubmoduleEntry, readIndexEntries } from '../git/entries.ts';
import { git, tryGit } from '../git/git.ts';
import { type SupervisedGit, stopAbandonedGit } from '../git/supervised-git.ts';
import { oneAtATime } from '../git/worktrees.ts';
import { setIndexFlags } from '../snapshot/restore-index.ts';
import { ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { toFsPath } from '../system/file-names.ts';
import { readOwnJson, removeTree, writeAtomically } from '../system/files.ts';
import { newId } from '../system/id.ts';
import { isFile, isFolder, relativePath } from '../system/paths.ts';
import { ORIGIN_RECORD, recordPath } from '../system/worktree-folders.ts';
import type { WorktreeSpec } from './checkout.ts';
import { CleanCheckout, cleanFolderOf } from './clean.ts';
import { projectFiles, type WantedFiles } from './clean-files.ts';
import { keepOutsideUnchanged } from './installers.ts';
import { dependenciesOf, filesOfEntries, matchCopyPatterns } from './provision.ts';
import { editableFolders } from './python.ts';
import { SharedCheckout } from './shared.ts';
import { addSpare, takeSpare } from './spares.ts';
import { dependenciesFor, readTrackedFiles, untrackedFilesOf, untrackedParts } from './tracked-files.ts';
import { type WantedFile, WorkspaceCopy } from './workspace-copy.ts';
import { recordFilters, refuseLostFilter } from './worktree-filters.ts';
import { hasMovedInRepository, recordRefs, syncBranch } from './worktree-refs.ts';

const DEPENDENCIES_RECORD = 'dependencies.json';

/** What a worktree gets of the files that git ignores. */
export interface Provisions {
  /** Files, folders or globs. */
  copy: string[];
  withDependencies: boolean;
}

/** For a worktree of a branch or a commit. `unwatched` is the configuration's `ignore`. */
export type CommitProvisions = Provisions & { unwatched: string[] };

export const NO_PROVISIONS: CommitProvisions = { copy: [], withDependencies: false, unwatched: [] };

/** A run treats it as it does the user's workspace. It outlives the run, so whoever dispatches to it creates and removes it. */
export class Worktree extends SharedCheckout {
  /** The worktree's own root. `root` lies below it if the workspace is only a folder of the user's work tree. */
  readonly tree: string;
  override readonly repository: string;
  readonly #copy: WorkspaceCopy;
  #pythonPath: string[] | undefined;

  constructor(spec: WorktreeSpec) {
    super(spec);
    this.tree = spec.tree ?? spec.folder;
    this.repository = spec.repository;
    this.#copy = new WorkspaceCopy(this.tree, this.repository, recordPath(this.tree, 'contents.json'));
  }

  override relocate(text: string): string {
    return this.#copy.relocate(text);
  }

  override environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    this.#pythonPath ??= editableFolders(this.repository, inherited);
    const pythonPath = [...this.#pythonPath, inherited.PYTHONPATH].filter(Boolean).join(path.delimiter);

    return {
      ...this.#copy.relocateVariables({ ...inherited, PYTHONPATH: pythonPath }),
      // Otherwise Poetry would leave an environment in its cache for each worktree.
      POETRY_VIRTUALENVS_IN_PROJECT: 'true',
      // By default these link packages to the user's store, where an edit would reach the user's own packages.
      UV_LINK_MODE: 'copy',
      // pnpm reads this up to version 10. npm would warn of it.
      ...(fs.existsSync(path.join(this.tree, 'pnpm-lock.yaml')) && {
        npm_config_package_import_method: 'clone-or-copy',
      }),
      pnpm_config_package_import_method: 'clone-or-copy',
      ...keepOutsideUnchanged({ root: this.tree, tree: this.tree, workspace: this.repository }, inherited),
    };
  }

  /**
   * Makes it a copy of the user's work tree as `source` found it, uncommitted and untracked files included. It replaces
   * whatever was there. Returns the patterns that matched nothing.
   */
  async createFromWorkspace(source: Snapshot, provisions: Provisions): Promise<string[]> {
    const { tree, repository } = this;
    const own = ownRepository(source);
    const index = own === undefined ? new Map<string, string[]>() : await readIndexEntries(repository);
    const submodules = [...index].filter(([, entries]) => entries.some(isSubmoduleEntry)).map(([file]) => file);

    const watched = [...source.files].filter(([, { ignored }]) => !ignored);
    const unwatched = [...index.keys()].filter(pathMatcher(source.lens.unwatched));
    const { entries, unmatched } = matchCopyPatterns(repository, provisions.copy);
    const dependencies = provisions.withDependencies ? dependenciesOf(source) : [];
    this.#fill(dependencies, [
      ...filesOfEntries(this.#copy, unique([...dependencies, ...entries])),
      ...filesOfEntries(this.#copy, unwatched),
      ...projectFiles(this.#copy, watched, source),
    ]);
    for (const folder of submodules)
      orUndefined(() => fs.mkdirSync(toFsPath(`${tree}/${folder}`), { recursive: true }));

    await cloneInto(tree, repository);
    const records = [...index].flatMap(([file, entries]) => entries.map((entry) => `${entry}\t${file}`));
    await git(['update-index', '-z', '--index-info'], { cwd: tree, input: records });
    if (own?.flags?.length) await setIndexFlags(tree, own.flags);
    // Until git has seen that the files are as its index says, every `git status` reads them all.
    await tryGit(['update-index', '-q', '--refresh'], { cwd: tree });
    return unmatched;
  }

  /**
   * Checks out a branch that the user's repository has, and replaces whatever was there. Returns the files and folders
   * that `copy` brought, and its patterns that matched nothing. Commits reach the user's repository by `syncBranch`.
   */
  createFromBranch(branch: string, options: SupervisedGit, provisions: CommitProvisions) {
    return this.#checkOut(branch, true, options, provisions);
  }

  /** The same with a detached HEAD. Commits reach the user's repository by `publishCommit`. */
  createFromCommit(commit: string, options: SupervisedGit, provisions: CommitProvisions) {
    return this.#checkOut(commit, false, options, provisions);
  }

  async #checkOut(revision: string, isBranch: boolean, options: SupervisedGit, provisions: CommitProvisions) {
    const { tree, repository } = this;
    await stopAbandonedGit(tree);
    await this.#removeFolder();

    const tracked = await readTrackedFiles(repository, repository, isBranch ? `refs/heads/${revision}` : revision);
    const { entries, unmatched } = matchCopyPatterns(repository, provisions.copy);
    const copied = untrackedParts(entries, tracked, repository, tree);
    const dependencies = await dependenciesFor(tracked, repository, provisions);
    this.#fill(dependencies, untrackedFilesOf(this.#copy, [...dependencies, ...copied], tracked));

    await cloneInto(tree, repository);
    await Promise.all([recordRefs(tree), recordFilters(tree)]);
    await checkOutFirst(revision, isBranch, { ...options, cwd: tree });
    // Hooks that are part of the project are only there now.
    await this.restoreSettings();
    return { copied, unmatched };
  }

  /** An older release made linked worktrees, which share the user's refs, objects and settings. */
  get isLinked(): boolean {
    return isFile(path.join(this.tree, '.git'));
  }

  /** Call it before git runs hooks or commits here, while no run is live. See `copySettings`. */
  async restoreSettings(): Promise<void> {
    if (!isFolder(path.join(this.tree, '.git'))) return;
    await refuseLostFilter(this.tree, this.repository);
    await copySettings(this.tree, this.repository);
  }

  /**
   * Publishes the branch to the user's repository or, if the user has moved it there, follows with the files here. Refuses
   * if both have new commits. The copies of the user's other refs are brought up to date too. No run may be live here.
   * False if the two still differ: the user has the branch checked out, or the worktree no longer has it.
   */
  async syncBranch(branch: string): Promise<boolean> {
    return this.isLinked || syncBranch(this, branch);
  }

  /** Whether the user has moved the branch in their repository since `syncBranch`. */
  async hasMovedInRepository(branch: string): Promise<boolean> {
    return !this.isLinked && hasMovedInRepository(this, branch);
  }

  /** Makes a commit that was made here known to the user's repository. No ref moves. */
  async publishCommit(commit: string): Promise<void> {
    if (!this.isLinked) await fetchCommits(this.repository, this.tree, [commit]);
  }

  /** With git's record of it, if it was a linked worktree. */
  #removeFolder(): Promise<void> {
    return oneAtATime(async () => {
      removeTree(this.tree);
      // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
      await tryGit(['worktree', 'remove', '--force', '--force', this.tree], { cwd: this.repository });
    });
  }

  /** Leaves exactly these files in it, and begins with a spare if it is to have dependencies. */
  #fill(dependencies: string[], files: Iterable<[string, WantedFile]>): void {
    removeTree(this.tree);
    writeAtomically(recordPath(this.tree, ORIGIN_RECORD), this.repository);
    this.#recordDependencies(dependencies);
    if (dependencies.length > 0) {
      takeSpare(this.repository, (spare) => {
        this.#copy.takeSpare(path.join(spare, 'worktree'));
        this.#clean().takeSpare(path.join(spare, 'clean'));
      });
    }

    const wanted: WantedFiles = new Map(files);
    // A link to a folder of dependencies has been replaced by that folder's files.
    for (const entry of dependencies) if (isFolder(path.join(this.repository, entry))) wanted.delete(entry);
    this.#copy.fill(wanted);
  }

  /** Brings what the patterns match up to date with the user's, except for files that have been written here. */
  updateCopies(patterns: string[]): void {
    this.updateEntries(matchCopyPatterns(this.repository, patterns).entries);
  }

  /** The same for files and folders. */
  updateEntries(entries: string[]): void {
    if (entries.length > 0) this.#copy.update(filesOfEntries(this.#copy, entries));
  }

  /** For copies that have been taken away. Their ids are new, since `update` skips what it has copied before. */
  copyAgain(files: string[]): void {
    const wanted = [...filesOfEntries(this.#copy, files)];
    this.#copy.update(new Map(wanted.map(([file, one]) => [file, { ...one, id: newId() }])));
  }

  /** In a worktree of a commit: the untracked files and folders that the patterns match, and that it lacks. */
  async missingCopies(patterns: string[], copied: string[]): Promise<string[]> {
    const { tree, repository } = this;
    const entries = matchCopyPatterns(repository, patterns).entries.filter((entry) => !copied.includes(entry));
    if (entries.length === 0) return [];
    return untrackedParts(entries, await readTrackedFiles(repository, tree, 'HEAD'), repository, tree);
  }

  /** In a worktree of a commit: copies the packages that the user has installed since it was made. */
  async updateDependencies(provisions: CommitProvisions): Promise<void> {
    const tracked = await readTrackedFiles(this.repository, this.tree, 'HEAD');
    const dependencies = await dependenciesFor(tracked, this.repository, provisions);
    this.#recordDependencies(unique([...this.dependencies, ...dependencies]));
    this.#copy.update(untrackedFilesOf(this.#copy, dependencies, tracked));
  }

  /** Whether a file came from the user's work tree, and has not been written since. */
  isAsCopied(file: string): boolean {
    return this.#copy.isAsCopied(file);
  }

  /** The entries that were copied as dependencies. */
  get dependencies(): string[] {
    return readOwnJson<string[]>(recordPath(this.tree, DEPENDENCIES_RECORD)) ?? [];
  }

  /** Removes the folder and its clean checkout, whatever is in them. Their dependencies become a spare, if that fits. */
  recycle(mostSpareBytes: number): void {
    const { dependencies } = this;
    const inWorkspace = dependencies.map((entry) => path.posix.relative(this.#prefix, entry));
    const fill = (spare: string) =>
      this.#copy.giveToSpare(dependencies, path.join(spare, 'worktree')) +
      this.#clean().giveToSpare(
        inWorkspace.filter((entry) => !entry.startsWith('..')),
        path.join(spare, 'clean'),
      );

    if (dependencies.length > 0 && isFolder(this.tree))
      orUndefined(() => addSpare(this.repository, mostSpareBytes, fill));
    for (const folder of [this.tree, cleanFolderOf(this.root)]) removeTree(folder);
    for (const record of ['contents.json', DEPENDENCIES_RECORD]) removeTree(recordPath(this.tree, record));
  }

  /** Like `recycle`, and forgets that it ever was. For one that may hold work, see `keep-work.ts`. */
  async remove(mostSpareBytes: number): Promise<void> {
    this.recycle(mostSpareBytes);
    await this.#removeFolder();
    removeTree(recordPath(this.tree));
  }

  #recordDependencies(dependencies: string[]): void {
    writeAtomically(recordPath(this.tree, DEPENDENCIES_RECORD), JSON.stringify(dependencies), { durable: false });
  }

  get #prefix(): string {
    return this.root === this.tree ? '' : `${relativePath(this.tree, this.root)}/`;
  }

  #clean(): CleanCheckout {
    const of = { workspace: this.root, prefix: this.#prefix };
    return new CleanCheckout({ kind: 'clean', folder: cleanFolderOf(this.root), of });
  }
}
