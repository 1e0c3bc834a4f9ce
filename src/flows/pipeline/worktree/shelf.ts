import fs from 'node:fs';
import path from 'node:path';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { lstatIfPresent, unlessGone } from '../../../snapshot/walk.ts';
import type { Notice } from '../../../system/errors.ts';
import { namesIn, onDisk } from '../../../system/file-names.ts';
import { homePath } from '../../../system/home.ts';
import { listSome } from '../../../system/text.ts';
import { isCache } from './edits.ts';
import { worktreeOf } from './place.ts';

/* Files that no commit holds are moved to the home, where they outlive the worktree. */

/** A folder with more is taken for a build's output or for dependencies. */
const MOST_FILES = 1000;

/** Moves files and folders out of the worktree, and returns where they are now. */
export function shelve(task: PlanTask, entries: string[]): string {
  const shelves = homePath('pipeline', 'kept');
  fs.mkdirSync(shelves, { recursive: true });
  const shelf = fs.mkdtempSync(path.join(shelves, `${task.id}-`));

  for (const entry of entries) {
    const [source, destination] = [path.resolve(worktreeOf(task), entry), path.resolve(shelf, entry)];
    if (lstatIfPresent(source) === undefined) continue;

    fs.mkdirSync(onDisk(path.dirname(destination)), { recursive: true });
    fs.renameSync(onDisk(source), onDisk(destination));
  }
  return shelf;
}

export function keepFiles(task: PlanTask, files: string[]): Notice[] {
  if (files.length === 0) return [];

  const shelf = shelve(task, files);
  const message = `No commit holds ${listSome(files)} from ${worktreeOf(task)}. That is kept in ${shelf}.`;
  return [{ code: 'FILES_KEPT', message }];
}

/** The file itself, or those in a folder. None, if they are too many to be anyone's work. */
export function filesWorthKeeping(task: PlanTask, entry: string): string[] {
  const files: string[] = [];
  const pending = [entry.replace(/\/$/, '')];

  for (const file of pending) {
    const place = path.join(worktreeOf(task), file);
    const stats = isCache(file) ? undefined : lstatIfPresent(place);
    if (stats?.isDirectory())
      for (const name of unlessGone(() => namesIn(place)) ?? []) pending.push(`${file}/${name}`);
    else if (stats !== undefined) files.push(file);
    if (files.length > MOST_FILES) return [];
  }
  return files;
}
