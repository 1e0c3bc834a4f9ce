import fs from 'node:fs';
import path from 'node:path';
import { pathMatcher } from '../contract/scope.ts';
import { checkOutFirst, cloneInto, fetchCommits } from '../git/clone.ts';
import { copySettings } from '../git/clone-settings.ts';
import { isSubmoduleEntry, readIndexEntries } from '../git/entries.ts';
import { git, tryGit } from '../git/git.ts';
import { type SupervisedGit, stopAbandonedGit, superviseGit } from '../git/supervised-git.ts';
import { oneAtATime } from '../git/worktrees.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { setIndexFlags } from '../snapshot/restore-index.ts';
import { ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { unique } from '../system/collections.ts';
import { machineError, orUndefined } from '../system/errors.ts';
import { toFsPath } from '../system/file-names.ts';
import { readOwnJson, removeTree, writeAtomically } from '../system/files.ts';
import { isFile, isFolder, realPath, relativePath } from '../system/paths.ts';
import { ORIGIN_RECORD, recordPath } from '../system/worktree-folders.ts';
import type { WorktreeSpec } from './checkout.ts';
import { CleanCheckout, cleanFolderOf } from './clean.ts';
import { projectFiles, type WantedFiles } from './clean-files.ts';
import { dependenciesOf, filesOfEntries, matchCopyPatterns } from './provision.ts';
import { editableFolders } from './python.ts';
import { SharedCheckout } from './shared.ts';
import { addSpare, takeSpare } from './spares.ts';
import { readTrackedFiles, type TrackedFiles, untrackedParts } from './tracked-files.ts';
import { type WantedFile, WorkspaceCopy } from './workspace-copy.ts';
import { recordRefs, syncBranch } from './worktree-refs.ts';

const RECURSIVE_COPY = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };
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
    const projects = unique([path.resolve(this.repository, this.#prefix), this.repository]);
    this.#pythonPath ??= unique(projects.flatMap((project) => editableFolders(project, inherited)));
    const pythonPath = [...this.#pythonPath, inherited.PYTHONPATH].filter(Boolean).join(path.delimiter);

    return {
      ...this.#copy.relocateVariables({ ...inherited, PYTHONPATH: pythonPath }),
      // Otherwise Poetry would leave an environment in its cache for each worktree.
      POETRY_VIRTUALENVS_IN_PROJECT: 'true',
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
  createFromBranch(branch: string, git: SupervisedGit, provisions: CommitProvisions) {
    return this.#checkOut(branch, true, git, provisions);
  }

  /** The same with a detached HEAD. Commits reach the user's repository by `publishCommit`. */
  createFromCommit(commit: string, git: SupervisedGit, provisions: CommitProvisions) {
    return this.#checkOut(commit, false, git, provisions);
  }

  async #checkOut(revision: string, isBranch: boolean, git: SupervisedGit, provisions: CommitProvisions) {
    const { tree, repository } = this;
    await stopAbandonedGit(tree);
    await this.#removeFolder();

    const tracked = await readTrackedFiles(repository, repository, isBranch ? `refs/heads/${revision}` : revision);
    const { entries, unmatched } = matchCopyPatterns(repository, provisions.copy);
    const copied = untrackedParts(entries, tracked, repository, tree);
    const dependencies = await this.#dependenciesFor(tracked, provisions);
    this.#fill(dependencies, this.#untrackedFilesOf([...dependencies, ...copied], tracked));

    await cloneInto(tree, repository);
    await recordRefs(tree);
    await checkOutFirst(revision, isBranch, { ...git, cwd: tree });
    // Hooks that are part of the project are only there now.
    await this.restoreSettings();
    return { copied, unmatched };
  }

  /** Not those of a submodule, or of a folder that only the user has. */
  async #dependenciesFor({ files, folders }: TrackedFiles, { withDependencies, unwatched }: CommitProvisions) {
    const found = withDependencies ? dependenciesOf(await takeSnapshot(this.repository, unwatched)) : [];
    const isInProject = (folder: string) => folder === '.' || folders.has(folder);
    return found.filter((entry) => isInProject(path.posix.dirname(entry)) && !isBelowAny(files, entry));
  }

  #untrackedFilesOf(entries: string[], tracked: TrackedFiles): WantedFiles {
    return new Map([...filesOfEntries(this.#copy, entries)].filter(([file]) => !tracked.files.has(file)));
  }

  /** An older release made linked worktrees, which share the user's refs, objects and settings. */
  get isLinked(): boolean {
    return isFile(path.join(this.tree, '.git'));
  }

  /** Call it before git runs hooks or commits here, while no run is live. See `copySettings`. */
  async restoreSettings(): Promise<void> {
    if (isFolder(path.join(this.tree, '.git'))) await copySettings(this.tree, this.repository);
  }

  /**
   * Publishes the branch to the user's repository or, if the user has moved it there, follows with the files here. Refuses
   * if both have new commits. The copies of the user's other refs are brought up to date too. No run may be live here.
   * False if the two still differ: the user has the branch checked out, or the worktree no longer has it.
   */
  async syncBranch(branch: string): Promise<boolean> {
    return this.isLinked || syncBranch(this, branch);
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
    writeAtomically(recordPath(this.tree, DEPENDENCIES_RECORD), JSON.stringify(dependencies), { durable: false });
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
    this.#copy.update(filesOfEntries(this.#copy, matchCopyPatterns(this.repository, patterns).entries));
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

    if (dependencies.length > 0) orUndefined(() => addSpare(this.repository, mostSpareBytes, fill));
    for (const folder of [this.tree, cleanFolderOf(this.root)]) removeTree(folder);
    for (const record of ['contents.json', DEPENDENCIES_RECORD]) removeTree(recordPath(this.tree, record));
  }

  get #prefix(): string {
    return this.root === this.tree ? '' : `${relativePath(this.tree, this.root)}/`;
  }

  #clean(): CleanCheckout {
    const of = { workspace: this.root, prefix: this.#prefix };
    return new CleanCheckout({ kind: 'clean', folder: cleanFolderOf(this.root), of });
  }

  /** On a branch that exists. Nothing may be in its folder. */
  createOnBranch(branch: string, git: SupervisedGit): Promise<void> {
    return this.#add([this.root, branch], git);
  }

  /** With a detached HEAD. It replaces whatever was there. */
  async createAtCommit(commit: string, git: SupervisedGit): Promise<void> {
    await stopAbandonedGit(this.root);
    await this.remove();
    await this.#add(['--detach', this.root, commit], git);
  }

  #add(args: string[], git: SupervisedGit): Promise<void> {
    const { root, repository } = this;
    return oneAtATime(async () => {
      fs.mkdirSync(path.dirname(root), { recursive: true });
      const failure = await superviseGit(['worktree', 'add', '--quiet', ...args], { ...git, cwd: repository }, root);
      if (failure !== null)
        throw machineError('WORKTREE_FAILED', `No worktree could be made: ${failure}`, 'Mend that, and run again.');
    });
  }

  /** Removes the folder, whatever is in it, and git's record of it. For one that may hold work, see `keep-work.ts`. */
  remove(): Promise<void> {
    const { root, repository } = this;
    return oneAtATime(async () => {
      if (fs.existsSync(root)) removeTree(root);
      // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
      await tryGit(['worktree', 'remove', '--force', '--force', root], { cwd: repository });
    });
  }

  /**
   * Copies what the patterns match in the user's work tree and the worktree lacks, so tracked files stay as committed.
   * Returns the paths that it copied, and the patterns that matched nothing.
   */
  async copyIn(patterns: string[]) {
    const { root, repository } = this;
    const copied: string[] = [];

    const copy = (file: string): void => {
      const [source, destination] = [path.join(repository, file), path.join(root, file)];
      const present = lstatIfPresent(destination);
      if (present === undefined) {
        // A link, as `.env` often is, would lead nowhere from the worktree, so its target is copied.
        fs.cpSync(realPath(source), destination, RECURSIVE_COPY);
        copied.push(file);
      } else if (present.isDirectory() && isFolder(source)) {
        for (const name of fs.readdirSync(source)) if (name !== '.git') copy(path.posix.join(file, name));
      }
    };

    const { entries, unmatched } = matchCopyPatterns(repository, patterns);
    for (const file of entries) copy(file);
    return { copied, unmatched };
  }
}
