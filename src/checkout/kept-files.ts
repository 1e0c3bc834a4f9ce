import fs from 'node:fs';
import path from 'node:path';
import { isCache } from '../snapshot/special-files.ts';
import { lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import type { Warning } from '../system/errors.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { listSome } from '../system/text.ts';
import { contentOf } from './uncommitted.ts';
import type { Worktree } from './worktree.ts';

/* Moves the files that only a worktree has to a folder outside it. Paths are from the worktree's root. */

export interface KeptFrom {
  checkout: Worktree;
  /** Its id begins the name of each new folder. */
  owner: { id: string };
  /** Where files that are taken out of it go, each time into a new folder. It must be on the same disk. */
  keptFolder: string;
}

/** A folder with more files is taken to be build output or dependencies. */
export const MOST_FILES_KEPT = 1000;

/** Moves files out of the worktree, with a warning that says where to. */
export function keepFiles(from: KeptFrom, entries: string[]): Warning[] {
  if (entries.length === 0) return [];

  const message = `Only the worktree had ${listSome(entries)}. That is kept in ${moveOut(from, entries)}`;
  return [{ code: 'FILES_KEPT', message }];
}

/** Moves files and folders out of the worktree, and returns the folder that they are in now. */
export function moveOut({ checkout: { tree }, owner, keptFolder }: KeptFrom, entries: string[]): string {
  fs.mkdirSync(keptFolder, { recursive: true });
  const folder = fs.mkdtempSync(path.join(keptFolder, `${owner.id}-`));

  for (const entry of entries) {
    const [source, destination] = [path.resolve(tree, entry), path.resolve(folder, entry)];
    if (lstatIfPresent(source) === undefined) continue;

    fs.mkdirSync(toFsPath(path.dirname(destination)), { recursive: true });
    fs.renameSync(toFsPath(source), toFsPath(destination));
  }
  return folder;
}

/** For when it cannot be told what is worth keeping: renames the whole folder, and returns its new path. */
export function keepWholeFolder({ tree }: Worktree): string {
  const newPath = `${tree}-kept-${Date.now()}`;
  fs.renameSync(tree, newPath);
  return newPath;
}

/** Whether the file was written in the worktree, and the user does not have the same. */
export function isOnlyCopy({ tree, repository, copies }: Worktree, file: string): boolean {
  const content = copies.isAsCopied(file) ? undefined : contentOf(tree, file);
  return content !== undefined && content !== contentOf(repository, file);
}

/** The file itself, or those in a folder. None, if they are too many to be anyone's work. */
export function filesWorthKeeping(root: string, entry: string): string[] {
  const files: string[] = [];
  const pending = [entry.replace(/\/$/, '')];

  for (const file of pending) {
    const absolute = path.join(root, file);
    const stats = isCache(file) ? undefined : lstatIfPresent(absolute);
    if (stats?.isDirectory())
      for (const name of unlessGone(() => readFolder(absolute)) ?? []) pending.push(`${file}/${name}`);
    else if (stats !== undefined) files.push(file);
    if (files.length > MOST_FILES_KEPT) return [];
  }
  return files;
}
