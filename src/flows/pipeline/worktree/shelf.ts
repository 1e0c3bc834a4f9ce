import fs from 'node:fs';
import path from 'node:path';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import type { RunRecord } from '../../../ledger/runs.ts';
import { readObservations } from '../../../runs/execution/observations.ts';
import { isEnvFile } from '../../../runs/execution/sort-changes.ts';
import { runPath } from '../../../runs/plan.ts';
import type { Notice } from '../../../system/errors.ts';
import { homePath } from '../../../system/home.ts';
import { relativePath } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';
import { ignoredPaths } from '../../../workspace/commit.ts';
import { isLeadFile } from '../../../workspace/lead-files.ts';
import { onDisk } from '../../../workspace/names.ts';
import { compareSnapshots } from '../../../workspace/snapshot/compare.ts';
import { findSnapshot } from '../../../workspace/snapshot/manifests.ts';
import { type Change, pathsOf } from '../../../workspace/snapshot/snapshot.ts';
import { type Job, ownRuns, runsFor } from '../job.ts';
import { contentOf, copyMatcher, isCache, uncommittedIn } from './edits.ts';
import { worktreeOf } from './place.ts';

/* Files that no commit holds are moved to the home, where they outlive the worktree. */

/** The files that workers have made since the last commit. */
export function madeByWorkers({ task, progress }: Job): string[] {
  const changes = ownRuns(task)
    .filter(({ sequence }) => sequence > progress.committedUpTo)
    .flatMap((run) => changesBetween(task, run, 'before', 'after'));
  return [...new Set(pathsOf(changes.filter(({ before }) => before === null)))];
}

/** Takes away those of a worker's files that git ignores: no merge will bring them along. */
export async function shelveIgnored({ task, worktree, observer }: Job, made: string[]): Promise<void> {
  const ignored = new Set(made.length === 0 ? [] : await ignoredPaths(worktree));
  const files = made.filter((file) => ignored.has(file) && !isEnvFile(file));
  if (files.length === 0) return;

  const message = `Git ignores ${listSome(files)}, so the work must pass its checks without that. It is now in ${shelve(task, files)}.`;
  observer.onWarning?.({ code: 'IGNORED_NOT_MERGED', message });
}

/** Before a worktree is removed: saves the ignored, copied and `.env` files that neither a check nor the checkout explains. */
export async function shelveLeftovers(task: PlanTask): Promise<Notice[]> {
  const worktree = worktreeOf(task);
  const { root } = getProject(task.projectId);
  const byChecks = runsFor(task).flatMap((run) => changesBetween(task, run, 'after', 'last'));
  const checkMade = new Map(byChecks.map((change) => [change.path, change.after?.hash]));
  const isCopied = copyMatcher(task);

  const unmerged = (await uncommittedIn(task)).litter.filter((file) => isEnvFile(file) || isCopied(file));
  const files = [...(await ignoredPaths(worktree)), ...unmerged].filter((file) => {
    if (isCache(file) || isLeadFile(file)) return false;
    const content = contentOf(worktree, file);
    return content !== undefined && content !== checkMade.get(file) && content !== contentOf(root, file);
  });
  if (files.length === 0) return [];

  const message = `No commit holds ${listSome(files)} from ${worktree}. That is kept in ${shelve(task, files)}.`;
  return [{ code: 'FILES_KEPT', message }];
}

type Moment = 'before' | 'after' | 'last';

/** With paths from the worktree's root. */
function changesBetween(task: PlanTask, { id, workspace }: RunRecord, from: Moment, to: Moment): Change[] {
  const { snapshots } = readObservations(runPath(id));
  const [first, second] = [findSnapshot(snapshots[from] ?? ''), findSnapshot(snapshots[to] ?? '')];
  if (first === undefined || second === undefined) return [];

  const folder = relativePath(worktreeOf(task), workspace);
  return compareSnapshots(first, second).map((change) => ({ ...change, path: path.posix.join(folder, change.path) }));
}

function shelve(task: PlanTask, files: string[]): string {
  const shelf = homePath('pipeline', 'kept', `${task.id}-${Date.now()}`);
  for (const file of files) {
    fs.mkdirSync(onDisk(path.dirname(path.join(shelf, file))), { recursive: true });
    fs.renameSync(onDisk(path.join(worktreeOf(task), file)), onDisk(path.join(shelf, file)));
  }
  return shelf;
}
