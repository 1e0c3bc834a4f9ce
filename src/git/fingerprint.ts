import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../system/files.ts';
import type { Location } from './locate.ts';

/** What a project is recognised by after it has moved. Nothing is written into the project for this. */
export interface FolderFingerprint {
  /** The inode and birth time of the git folder, which a rename keeps and a copy does not. Null without git. */
  git: FolderId | null;
  /** The same of the project's own folder, or of a linked worktree's folder within `.git`. */
  folder: FolderId;
  /** The times of files that git writes once. A move to another disk keeps these, and so does `cp -a`. */
  createdFiles: number[];
}

/** The birth time is 0 where the file system keeps none. Inodes are reused, so the inode alone then says nothing. */
export interface FolderId {
  inode: string;
  bornAt: number;
}

const WRITTEN_ONCE = ['description', 'hooks/applypatch-msg.sample'];

export function fingerprintOfProject({ git, root }: Location): FolderFingerprint {
  const timeOf = (file: string) => ifPresent(() => Math.floor(fs.statSync(file).mtimeMs)) ?? [];
  return {
    git: git && idOf(git.commonDir),
    folder: idOf(root),
    createdFiles: git === null ? [] : WRITTEN_ONCE.flatMap((name) => timeOf(path.join(git.commonDir, name))),
  };
}

/** Null unless the work tree is not the project's own folder, as for a linked worktree. */
export function fingerprintOfWorktree({ git, root, tree }: Location): FolderFingerprint | null {
  return git === null || tree === root ? null : { git: null, folder: idOf(git.gitDir), createdFiles: [] };
}

export function isSameFolder(one: FolderId | null, other: FolderId | null): boolean {
  return one !== null && one.bornAt !== 0 && one.bornAt === other?.bornAt && one.inode === other.inode;
}

export function hasSameFileTimes(one: FolderFingerprint, other: FolderFingerprint): boolean {
  return one.createdFiles.some((time) => other.createdFiles.includes(time));
}

export function idOf(folder: string): FolderId {
  const stats = ifPresent(() => fs.statSync(folder, { bigint: true }));
  return { inode: String(stats?.ino ?? ''), bornAt: Number(stats?.birthtimeMs ?? 0) };
}
