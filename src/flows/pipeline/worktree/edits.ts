import fs from 'node:fs';
import path from 'node:path';
import { isMirrored } from '../../../contract/contract.ts';
import { readObservations } from '../../../execution/observations.ts';
import { isEnvFile } from '../../../execution/sort-changes.ts';
import { committedFile, uncommittedPaths } from '../../../git/commit.ts';
import { mergeHead } from '../../../git/merge.ts';
import { readHead } from '../../../git/repository.ts';
import { hasOwnWork, isWorktree, submodulesWithOwnWork } from '../../../git/worktrees.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { runPath } from '../../../runs/plan.ts';
import { CACHE_FILES, CACHE_FOLDERS } from '../../../snapshot/caches.ts';
import { lstatIfPresent } from '../../../snapshot/walk.ts';
import { foldersAbove } from '../../../system/file-names.ts';
import { sha256, sha256OfFile } from '../../../system/hash.ts';
import { relativePath } from '../../../system/paths.ts';
import { runsFor } from '../job.ts';
import { worktreeOf } from './place.ts';

/** What differs from HEAD in a task's worktree, by whose it is. Paths are from its root. */
export interface Uncommitted {
  /** A worker's or a person's: part of the change. */
  edits: string[];
  /** Copied in, written by the setup, a check or a tool, or a person's own `.env`. Never committed. */
  litter: string[];
  /** Submodules and other repositories that a worker has written in, which no commit here can hold. */
  nested: string[];
  /** Any others that differ from HEAD, or are not in it. */
  repositories: string[];
}

export async function uncommittedIn(task: PlanTask): Promise<Uncommitted> {
  const worktree = worktreeOf(task);
  const { byWorkers, byChecks } = tracesOf(task);
  const isCopied = copyMatcher(task);
  const found: Uncommitted = { edits: [], litter: [], nested: [], repositories: [] };

  for (const file of await uncommittedPaths(worktree)) {
    if (lstatIfPresent(path.join(worktree, file))?.isDirectory() && isWorktree(path.join(worktree, file))) {
      if ([...byWorkers].some((written) => written.startsWith(`${file}/`))) found.nested.push(file);
      else if (!isCopied(file)) found.repositories.push(file);
      continue;
    }

    const isLeftover = isCache(file) || (byChecks.has(file) && byChecks.get(file) === contentOf(worktree, file));
    const isSecret = isEnvFile(file) && (await committedFile(worktree, 'HEAD', file)) === undefined;
    const isLitter = isCopied(file) || (!byWorkers.has(file) && (isLeftover || isSecret));

    if (isLitter) found.litter.push(file);
    else found.edits.push(file);
  }
  return found;
}

/** The repositories in the worktree whose work would be gone with it. */
export async function repositoriesWithOwnWork(task: PlanTask): Promise<string[]> {
  const worktree = worktreeOf(task);
  const { nested, repositories } = await uncommittedIn(task);
  const found = new Set([...nested, ...(await submodulesWithOwnWork(worktree))]);

  for (const folder of repositories) if (await hasOwnWork(path.join(worktree, folder))) found.add(folder);
  return [...found];
}

/** Whether the worktree holds the change that was reviewed, and nothing else. */
export async function isAsReviewed(task: PlanTask): Promise<boolean> {
  const worktree = worktreeOf(task);
  if (!task.progress.reviewed.includes((await readHead(worktree)) ?? '')) return false;
  return (await mergeHead(worktree)) === null && (await uncommittedIn(task)).edits.length === 0;
}

/** As a snapshot would hash it. Undefined for what is not there. */
export function contentOf(worktree: string, file: string): string | undefined {
  const place = path.join(worktree, file);
  const stats = lstatIfPresent(place);
  if (stats?.isSymbolicLink()) return sha256(fs.readlinkSync(place, 'buffer'));
  return stats?.isFile() ? sha256OfFile(place) : undefined;
}

function tracesOf(task: PlanTask) {
  const byWorkers = new Set<string>();
  const byChecks = new Map<string, string | undefined>();

  for (const run of runsFor(task).filter(({ taskType }) => !isMirrored(taskType))) {
    const { changes, checkChanges } = readObservations(runPath(run.id));
    const rooted = (file: string) => path.posix.join(relativePath(worktreeOf(task), run.workspace), file);

    if (run.sequence > task.progress.committedUpTo) for (const change of changes) byWorkers.add(rooted(change.path));
    for (const change of checkChanges) byChecks.set(rooted(change.path), change.after?.hash);
  }
  return { byWorkers, byChecks };
}

export function copyMatcher({ progress }: PlanTask): (file: string) => boolean {
  const copied = new Set(progress.copied);
  return (file) => [file, ...foldersAbove(file)].some((place) => copied.has(place));
}

export function isCache(file: string): boolean {
  const names = file.split('/');
  return CACHE_FILES.has(names.at(-1) ?? '') || names.some((name) => CACHE_FOLDERS.has(name));
}
