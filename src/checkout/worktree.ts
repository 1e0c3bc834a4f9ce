import path from 'node:path';
import { fetchCommits } from '../git/clone.ts';
import { copySettings } from '../git/clone-settings.ts';
import type { SupervisedGit } from '../git/supervised-git.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { removeTree } from '../system/files.ts';
import { isFile, isFolder } from '../system/paths.ts';
import { recordPath } from '../system/worktree-folders.ts';
import type { WorktreeSpec } from './checkout.ts';
import type { CommitProvisions, Provisions } from './provision.ts';
import { editableFolders } from './python.ts';
import { SharedCheckout } from './shared.ts';
import { WorktreeCopies } from './worktree-copies.ts';
import { checkOutRevision, copyWorkTree, removeFolder } from './worktree-create.ts';
import { worktreeEnvironment } from './worktree-environment.ts';
import { refuseLostFilter } from './worktree-filters.ts';
import { type BranchSync, hasMovedInRepository, syncBranch } from './worktree-refs.ts';

/** A run treats it as it does the user's workspace. It outlives the run, so whoever dispatches to it creates and removes it. */
export class Worktree extends SharedCheckout {
  /** The worktree's own root. `root` lies below it if the workspace is only a folder of the user's work tree. */
  readonly tree: string;
  override readonly repository: string;
  readonly copies: WorktreeCopies;
  #editableFolders: string[] | undefined;

  constructor(spec: WorktreeSpec) {
    super(spec);
    this.tree = spec.tree ?? spec.folder;
    this.repository = spec.repository;
    this.copies = new WorktreeCopies(this.tree, this.repository, this.root);
  }

  override relocate(text: string): string {
    return this.copies.relocate(text);
  }

  override environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    this.#editableFolders ??= editableFolders(this.repository, inherited);
    return worktreeEnvironment(this.copies, this.#editableFolders, inherited);
  }

  /**
   * Makes it a copy of the user's work tree as `source` found it, uncommitted and untracked files included. It replaces
   * whatever was there. Returns the patterns that matched nothing.
   */
  createFromWorkspace(source: Snapshot, provisions: Provisions): Promise<string[]> {
    return copyWorkTree(this.copies, source, provisions);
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
    const result = await checkOutRevision(this.copies, { revision, isBranch }, options, provisions);
    // Hooks that are part of the project are only there now.
    await this.restoreSettings();
    return result;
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
   */
  async syncBranch(branch: string): Promise<BranchSync> {
    return this.isLinked ? 'synced' : syncBranch(this, branch);
  }

  /** Whether the user has moved the branch in their repository since `syncBranch`. */
  async hasMovedInRepository(branch: string): Promise<boolean> {
    return !this.isLinked && hasMovedInRepository(this, branch);
  }

  /** Makes a commit that was made here known to the user's repository. No ref moves. */
  async publishCommit(commit: string): Promise<void> {
    if (!this.isLinked) await fetchCommits(this.repository, this.tree, [commit]);
  }

  /** Removes it, whatever is in it, and forgets that it ever was. For one that may hold work, see `keep-work.ts`. */
  async remove(mostSpareBytes: number): Promise<void> {
    this.copies.recycle(mostSpareBytes);
    await removeFolder(this.tree, this.repository);
    removeTree(recordPath(this.tree));
  }
}
