import fs from 'node:fs';
import path from 'node:path';
import { committedFile, uncommittedPaths } from '../git/commit.ts';
import { hasOwnWork, isWorktree, submodulesWithOwnWork } from '../git/worktrees.ts';
import { compareSnapshots, isBelowAny } from '../snapshot/compare.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import type { Change } from '../snapshot/snapshot.ts';
import { isCache, isEnvFile } from '../snapshot/special-files.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { sha256, sha256OfFile } from '../system/hash.ts';
import { relativePath } from '../system/paths.ts';
import type { Worktree } from './worktree.ts';

/* Tells where the uncommitted files of a worktree came from. Paths are from its root, unless a comment says otherwise. */

/** A worktree with the record of what has happened in it, which its owner keeps. */
export interface UsedWorktree {
  checkout: Worktree;
  /** The files and folders that `copy` brought. */
  copied: string[];
  /** Oldest first. */
  runs: WorktreeRun[];
}

export interface WorktreeRun {
  /** The worktree's root or a folder in it. The paths of the changes are from here. */
  workspace: string;
  /** The ids of the snapshots before the baseline, before the worker, after it, and after the checks. */
  snapshots: { beforeBaseline?: string; before?: string; after?: string; last?: string };
  /** The worker's changes, unless they have been committed since. */
  workerChanges: Change[];
  checkChanges: Change[];
}

/** What differs from HEAD in a worktree. */
export interface UncommittedFiles {
  /** A worker's or a person's: part of the change. */
  edits: string[];
  /** Copied in, written by a check or a tool, or a person's own `.env`. */
  neverCommitted: string[];
  /** Submodules and other repositories that a worker has written in, which no commit of the worktree can hold. */
  nested: string[];
  /** Any other repositories that differ from HEAD, or are not in it. */
  repositories: string[];
}

export async function sortUncommitted(worktree: UsedWorktree): Promise<UncommittedFiles> {
  const { runs, checkout } = worktree;
  const { root } = checkout;
  const isDependency = copiedMatcher(checkout.copies.dependencies);
  const byWorkers = hashesAfter(runs.flatMap((run) => fromRoot(root, run, run.workerChanges)));
  const byChecks = hashesAfter(runs.flatMap((run) => fromRoot(root, run, run.checkChanges)));
  const isCopied = copiedMatcher(worktree.copied);
  const found: UncommittedFiles = { edits: [], neverCommitted: [], nested: [], repositories: [] };

  for (const file of await uncommittedPaths(root)) {
    if (lstatIfPresent(path.join(root, file))?.isDirectory() && isWorktree(path.join(root, file))) {
      if ([...byWorkers.keys()].some((written) => written.startsWith(`${file}/`))) found.nested.push(file);
      else if (!isCopied(file)) found.repositories.push(file);
      continue;
    }

    const isGenerated = isCache(file) || (byChecks.has(file) && byChecks.get(file) === contentOf(root, file));
    const isSecret = isEnvFile(file) && (await committedFile(root, 'HEAD', file)) === undefined;
    const isBrought = isCopied(file) || (isDependency(file) && checkout.copies.isAsCopied(file));

    if (isBrought || (!byWorkers.has(file) && (isGenerated || isSecret))) found.neverCommitted.push(file);
    else found.edits.push(file);
  }
  return found;
}

/** The `nested` repositories that a worker has made, as a scaffolding tool does, and that are not meant as submodules. */
export function scaffoldedAmong(nested: string[], { checkout: { root }, runs }: UsedWorktree): string[] {
  const submodules = [...readTextOrEmpty(path.join(root, '.gitmodules')).matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)];
  const wasMadeBy = (run: WorktreeRun, folder: string) => {
    const inWorkspace = relativePath(run.workspace, path.join(root, folder));
    if (!run.workerChanges.some((change) => change.path.startsWith(`${inWorkspace}/`))) return false;
    return findSnapshot(run.snapshots.before ?? '')?.repositories.every((one) => one.folder !== inWorkspace);
  };
  return nested.filter(
    (folder) => !submodules.some(([, listed]) => listed === folder) && runs.some((run) => wasMadeBy(run, folder)),
  );
}

/** The repositories in the worktree whose work would be lost with it. */
export async function repositoriesWithOwnWork(worktree: UsedWorktree): Promise<string[]> {
  const { root } = worktree.checkout;
  const { nested, repositories } = await sortUncommitted(worktree);
  const found = new Set([...nested, ...(await submodulesWithOwnWork(root))]);

  for (const folder of repositories) if (await hasOwnWork(path.join(root, folder))) found.add(folder);
  return [...found];
}

/**
 * All that a run's baseline, worker or checks wrote, ignored files included. Snapshots do not look into ignored folders, so
 * those that are new are only named, with a slash at the end.
 */
export function writtenBy(
  writer: 'baseline' | 'worker' | 'checks',
  root: string,
  run: Pick<WorktreeRun, 'workspace' | 'snapshots'>,
) {
  const { beforeBaseline, before, after, last } = run.snapshots;
  const ids = { baseline: [beforeBaseline, before], worker: [before, after], checks: [after, last] }[writer];
  const [first, second] = ids.map((id) => findSnapshot(id ?? ''));
  if (first === undefined || second === undefined) return { changes: [], newFolders: [] };

  const known = new Set(first.lens.skippedFolders);
  const newFolders = second.lens.skippedFolders.filter((folder) => !known.has(folder));
  return {
    changes: fromRoot(root, run, compareSnapshots(first, second)),
    newFolders: newFolders.map((folder) => path.posix.join(relativePath(root, run.workspace), `${folder}/`)),
  };
}

function fromRoot(root: string, { workspace }: Pick<WorktreeRun, 'workspace'>, changes: Change[]): Change[] {
  return changes.map((change) => ({ ...change, path: path.posix.join(relativePath(root, workspace), change.path) }));
}

/** For each path, the hash that the last of these changes left it with. */
export function hashesAfter(changes: Change[]): Map<string, string | undefined> {
  return new Map(changes.map((change) => [change.path, change.after?.hash]));
}

/** The hash that a snapshot would record for a file. Undefined if it is not there. */
export function contentOf(root: string, file: string): string | undefined {
  const absolute = path.join(root, file);
  const stats = lstatIfPresent(absolute);
  if (stats?.isSymbolicLink()) return sha256(fs.readlinkSync(absolute, 'buffer'));
  return stats?.isFile() ? sha256OfFile(absolute) : undefined;
}

export function copiedMatcher(copied: string[] | null): (file: string) => boolean {
  const entries = new Set(copied);
  return (file) => entries.has(file) || isBelowAny(entries, file);
}
