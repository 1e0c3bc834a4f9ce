import path from 'node:path';
import { keepUnderRef, moveOutScaffoldedGit, type OwnedWorktree } from '../../../checkout/keep-work.ts';
import { filesWorthKeeping, keepFiles, moveOut } from '../../../checkout/kept-files.ts';
import { copiedMatcher, sortUncommitted, type UncommittedFiles, writtenBy } from '../../../checkout/uncommitted.ts';
import { isReportTask } from '../../../contract/contract.ts';
import { ignoredPaths } from '../../../git/commit.ts';
import { discardChanges, mergeHead, resetTo } from '../../../git/merge.ts';
import { readHead } from '../../../git/repository.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { lastSequence } from '../../../ledger/runs.ts';
import { observationsOf } from '../../../runs/stored-run.ts';
import { pathsOf } from '../../../snapshot/snapshot.ts';
import { isEnvFile } from '../../../snapshot/special-files.ts';
import { unique } from '../../../system/collections.ts';
import { homePath } from '../../../system/home.ts';
import { isFolder } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';
import { labelOf, taskBranchOf } from '../names.ts';
import { runsFor, type StageWork, uncommittedRuns } from '../stage-work.ts';
import { openWorktree, worktreeOf } from './folder.ts';

/* The pipeline's rules for the files in a task's worktree. What no merge would bring along must not help the task to pass. */

/** The task's worktree, with what the ledger knows of it now. */
export function describeWorktree(task: PlanTask): OwnedWorktree {
  const runs = runsFor(task).map(({ id, workspace, taskType, sequence }) => {
    const { snapshots, changes, checkChanges } = observationsOf(id);
    if (isReportTask(taskType)) return { workspace, snapshots, workerChanges: [], checkChanges: [] };
    return { workspace, snapshots, workerChanges: sequence > task.progress.committedUpTo ? changes : [], checkChanges };
  });

  return {
    checkout: openWorktree(task.id, getProject(task.projectId).root),
    copied: task.progress.copied ?? [],
    runs,
    owner: { id: task.id, label: labelOf(task) },
    keptFolder: homePath('pipeline', 'kept'),
  };
}

export function uncommittedIn(task: PlanTask): Promise<UncommittedFiles> {
  return sortUncommitted(describeWorktree(task));
}

/** Whether the worktree holds the change that was reviewed, and nothing else. */
export async function isAsReviewed(task: PlanTask): Promise<boolean> {
  const worktree = worktreeOf(task);
  if (!task.progress.reviewed.includes((await readHead(worktree)) ?? '')) return false;
  if (await openWorktree(task.id, getProject(task.projectId).root).hasMovedInRepository(taskBranchOf(task)))
    return false;
  return (await mergeHead(worktree)) === null && (await uncommittedIn(task)).edits.length === 0;
}

/** The files, and the ignored folders, that workers have made since the last commit. Folders end in a slash. */
export function madeByWorkers(job: StageWork): string[] {
  const written = writtenSinceCommit(job);
  const files = pathsOf(written.flatMap(({ changes }) => changes).filter(({ before }) => before === null));
  const folders = written.flatMap(({ newFolders }) => newFolders);
  // A folder that is gone may have been moved out just before a pause or a kill, and the checks must still run without it.
  const counts = (folder: string) =>
    !isFolder(path.join(job.worktree, folder)) || filesWorthKeeping(job.worktree, folder).length > 0;
  return unique([...files, ...folders.filter(counts)]);
}

/** Moves out those of a worker's files and folders that git ignores. */
export async function moveOutIgnored(job: StageWork, made: string[]): Promise<void> {
  const ignored = new Set(made.length === 0 ? [] : await ignoredPaths(job.worktree));
  const entries = made.filter((entry) => ignored.has(entry) && !isEnvFile(entry));
  if (entries.length === 0) return;

  const folder = moveOutOfWorktree(job, entries);
  const message = `Git ignores ${listSome(entries)}, so the work must pass its checks without that. It is now in ${folder}.`;
  job.warn({ code: 'IGNORED_NOT_MERGED', message });
}

/** What there is to commit. A folder that a worker has scaffolded first loses its `.git`, so that its files count. */
export async function uncommittedAsPlainFiles(job: StageWork): Promise<UncommittedFiles> {
  const worktree = describeWorktree(job.task);
  const files = await sortUncommitted(worktree);
  const warnings = moveOutScaffoldedGit(worktree, files.nested);
  if (warnings.length === 0) return files;

  job.warn(...warnings);
  return uncommittedAsPlainFiles(job);
}

/** Moves out workers' edits to copied files, which it returns, and copies those anew. */
export async function moveOutEditedCopies(job: StageWork): Promise<string[]> {
  const edited = pathsOf(writtenSinceCommit(job).flatMap(({ changes }) => changes));
  const files = unique(edited).filter(copiedMatcher(job.progress.copied));
  if (files.length === 0) return [];

  const folder = moveOutOfWorktree(job, files);
  job.checkout.copies.replaceRemoved(files);
  const message = `The worker changed ${listSome(files)}, but what \`copy\` brings is never committed, so the work must pass its checks without that. Its version is now in ${folder}.`;
  job.warn({ code: 'COPY_EDITED', message });
  return files;
}

/** The setup is to run again, since it may be what provides these files. */
function moveOutOfWorktree(job: StageWork, entries: string[]): string {
  job.saveProgress({ setUpFor: null });
  return moveOut(describeWorktree(job.task), entries);
}

function writtenSinceCommit({ task, worktree }: StageWork) {
  const runs = uncommittedRuns(task).map(({ id, workspace }) => ({ ...observationsOf(id), workspace }));
  return runs.map((run) => writtenBy('worker', worktree, run));
}

/** Takes the worktree back to a commit, after keeping what it holds. */
export async function resetWorktree(job: StageWork, commit: string): Promise<void> {
  const worktree = describeWorktree(job.task);
  const ref = await keepUnderRef(worktree, commit);
  job.observer.onMessage?.(`What is taken back is kept as ${ref}.`);
  job.warn(...keepFiles(worktree, (await sortUncommitted(worktree)).edits.filter(isEnvFile)));

  await resetTo(job.worktree, job.branch, commit, { hard: true });
  await discardChanges(job.worktree, (await sortUncommitted(worktree)).edits);
  job.saveProgress({ setUpFor: null, committedUpTo: lastSequence() });
}
