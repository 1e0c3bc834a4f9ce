import path from 'node:path';
import { ignoredPaths } from '../../../git/commit.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import type { RunRecord } from '../../../ledger/runs.ts';
import { observationsOf } from '../../../runs/plan.ts';
import { compareSnapshots } from '../../../snapshot/compare.ts';
import { isLeadFile } from '../../../snapshot/lead-files.ts';
import { findSnapshot } from '../../../snapshot/manifests.ts';
import { type Change, pathsOf } from '../../../snapshot/snapshot.ts';
import type { Notice } from '../../../system/errors.ts';
import { isFolder, relativePath } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';
import { isEnvFile } from '../../../verdict/path-rules.ts';
import { type Job, ownRuns, runsFor } from '../job.ts';
import { copyInto } from './copy.ts';
import { contentOf, copyMatcher, uncommittedIn } from './edits.ts';
import { worktreeOf } from './place.ts';
import { filesWorthKeeping, keepFiles, shelve } from './shelf.ts';

/* What no merge brings along must neither help a task to pass, nor be lost with its worktree. Folders end in a slash. */

/** The files, and the ignored folders, that workers have made since the last commit. */
export function madeByWorkers({ task, worktree }: Job): string[] {
  const traces = tracesOfWorkers(task);
  const files = pathsOf(traces.flatMap(({ changes }) => changes).filter(({ before }) => before === null));
  const folders = traces.flatMap(({ newFolders }) => newFolders);
  // One that is gone may have been shelved just before a pause or a kill, and the checks are still owed.
  const counts = (folder: string) =>
    !isFolder(path.join(worktree, folder)) || filesWorthKeeping(task, folder).length > 0;
  return [...new Set([...files, ...folders.filter(counts)])];
}

/** Takes away those of a worker's files and folders that git ignores. */
export async function shelveIgnored(job: Job, made: string[]): Promise<void> {
  const ignored = new Set(made.length === 0 ? [] : await ignoredPaths(job.worktree));
  const entries = made.filter((entry) => ignored.has(entry) && !isEnvFile(entry));
  if (entries.length === 0) return;

  const shelf = takeAway(job, entries);
  const message = `Git ignores ${listSome(entries)}, so the work must pass its checks without that. It is now in ${shelf}.`;
  job.warn({ code: 'IGNORED_NOT_MERGED', message });
}

/** Takes away workers' edits to copied files, which it returns, and copies those anew. */
export async function shelveEditedCopies(job: Job): Promise<string[]> {
  const edited = pathsOf(tracesOfWorkers(job.task).flatMap(({ changes }) => changes));
  const files = [...new Set(edited)].filter(copyMatcher(job.task));
  if (files.length === 0) return [];

  const shelf = takeAway(job, files);
  await copyInto(job.worktree, job.project.root, files);
  const message = `The worker changed ${listSome(files)}, but what \`pipeline.copy\` brings is never committed, so the work must pass its checks without that. Its version is now in ${shelf}.`;
  job.warn({ code: 'COPY_EDITED', message });
  return files;
}

/** The setup is owed again, since it may be what provides them. */
function takeAway(job: Job, entries: string[]): string {
  job.remember({ setUpFor: null });
  return shelve(job.task, entries);
}

/** Before a worktree is removed: saves the ignored, copied and `.env` files that neither a check nor the checkout explains. */
export async function shelveLeftovers(task: PlanTask): Promise<Notice[]> {
  const worktree = worktreeOf(task);
  const { root } = getProject(task.projectId);
  const byChecks = runsFor(task).map((run) => tracesBetween(task, run, 'after', 'last'));
  const checkFolders = new Set(byChecks.flatMap(({ newFolders }) => newFolders));
  const checkFiles = new Map(byChecks.flatMap(({ changes }) => changes).map(({ path, after }) => [path, after?.hash]));

  const { edits, litter } = await uncommittedIn(task);
  const candidates = [
    ...(await ignoredPaths(worktree)).filter((entry) => !checkFolders.has(entry)),
    ...(task.progress.copied ?? []),
    ...litter.filter(copyMatcher(task)),
    ...[...edits, ...litter].filter(isEnvFile),
  ].flatMap((entry) => filesWorthKeeping(task, entry));

  const isUnexplained = (file: string) => {
    const content = isLeadFile(file) ? undefined : contentOf(worktree, file);
    return content !== undefined && content !== checkFiles.get(file) && content !== contentOf(root, file);
  };
  return keepFiles(task, [...new Set(candidates)].filter(isUnexplained));
}

type Moment = 'before' | 'after' | 'last';

/** With paths from the worktree's root. */
interface Traces {
  changes: Change[];
  /** Ignored ones, which no snapshot looks into. */
  newFolders: string[];
}

function tracesOfWorkers(task: PlanTask): Traces[] {
  return ownRuns(task)
    .filter(({ sequence }) => sequence > task.progress.committedUpTo)
    .map((run) => tracesBetween(task, run, 'before', 'after'));
}

function tracesBetween(task: PlanTask, { id, workspace }: RunRecord, from: Moment, to: Moment): Traces {
  const { snapshots } = observationsOf(id);
  const [first, second] = [findSnapshot(snapshots[from] ?? ''), findSnapshot(snapshots[to] ?? '')];
  if (first === undefined || second === undefined) return { changes: [], newFolders: [] };

  const rooted = (file: string) => path.posix.join(relativePath(worktreeOf(task), workspace), file);
  const known = new Set(first.lens.skippedFolders);
  return {
    changes: compareSnapshots(first, second).map((change) => ({ ...change, path: rooted(change.path) })),
    newFolders: second.lens.skippedFolders.filter((folder) => !known.has(folder)).map((folder) => rooted(`${folder}/`)),
  };
}
