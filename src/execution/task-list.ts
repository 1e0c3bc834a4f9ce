import fs from 'node:fs';
import path from 'node:path';
import { filesOfList } from '../contract/list-entry.ts';
import type { Job } from '../job/job.ts';
import { unique } from '../system/collections.ts';
import { warningsFrom } from '../system/errors.ts';
import { copyAtomically, ifPresent, removeTree } from '../system/files.ts';
import { sha256OfFile } from '../system/hash.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import type { Execution } from './execution.ts';

/*
 * Agents tick a task list by habit. That must neither count nor fail the run, so the list is put back. It has a copy of
 * its own, because a snapshot leaves out ignored folders.
 */

const originalsOf = (job: Job) => path.join(job.folder, 'task-list');

/** Before the worker. Where that works in a copy of the workspace, a change to the list is somebody else's. */
export function saveTaskList(job: Job): void {
  const { contract, workspace, recheck } = job.plan;
  if (contract.taskList === undefined || recheck !== null || job.checkout.folder !== workspace) return;

  const partial = `${originalsOf(job)}.partial`;
  fs.mkdirSync(partial, { recursive: true });
  for (const file of listFilesIn(workspace, job)) copyAtomically(path.join(workspace, file), path.join(partial, file));
  fs.renameSync(partial, originalsOf(job));
}

/** After the worker. The edit may have been a person's, so a copy is kept. */
export function putBackTaskList({ job, journal, afterFailure }: Execution): void {
  const { workspace } = job.plan;
  const [originals, copies] = [originalsOf(job), path.join(job.folder, 'put-back')];
  if (!fs.existsSync(originals) || !fs.existsSync(workspace)) return;

  const [before, now] = [new Set(listFilesIn(originals, job)), new Set(listFilesIn(workspace, job))];
  const hashIn = (folder: string, file: string) => sha256OfFile(path.join(folder, file));
  const isOfWorker = (file: string) =>
    !now.has(file) || fs.statSync(path.join(workspace, file)).ctimeMs <= (afterFailure?.workerGoneAt ?? Infinity);
  const changed = unique([...before, ...now])
    .filter((file) => !before.has(file) || !now.has(file) || hashIn(originals, file) !== hashIn(workspace, file))
    .filter(isOfWorker)
    // A folder above it may have become a link.
    .filter((file) => isWithin(realPath(workspace), realPath(path.dirname(path.join(workspace, file)))));

  for (const file of changed) {
    if (now.has(file)) copyAtomically(path.join(workspace, file), path.join(copies, file));
    if (before.has(file)) copyAtomically(path.join(originals, file), path.join(workspace, file));
    else fs.rmSync(path.join(workspace, file));
  }
  journal.record({
    ignoredFiles: [...journal.observations.ignoredFiles, ...changed],
    warnings: warningsFrom({
      TASK_LIST_PUT_BACK:
        changed.length > 0 &&
        `${listSome(changed)} changed during the run, and was put back: a task is ticked when its work lands. If the edit was yours, a copy is in ${copies}`,
    }),
  });
  removeTree(originals);
}

function listFilesIn(root: string, { plan }: Job): string[] {
  const filesAt = (entry: string): string[] => {
    const stats = ifPresent(() => fs.lstatSync(path.join(root, entry)));
    if (stats?.isDirectory())
      return fs.readdirSync(path.join(root, entry)).flatMap((name) => filesAt(`${entry}/${name}`));
    return stats?.isFile() ? [entry] : [];
  };
  return filesOfList(plan.contract.taskList).flatMap(filesAt);
}
