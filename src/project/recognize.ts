import { type FolderFingerprint, hasSameFileTimes, isSameFolder } from '../git/fingerprint.ts';
import type { KnownFolder } from '../ledger/projects.ts';

/* Decides which known project a folder is. A moved project is the same one. A copy, or a new clone at an old path, is not. */

/** Git writes its template files within this time of making the git folder. */
const CREATION_MS = 2000;

export interface SeenFolder {
  path: string;
  marks: FolderFingerprint;
}

/** The questions that need the file system. They are passed in, so that these rules stay pure. */
interface DiskChecks {
  isStillAtItsPath(folder: KnownFolder): boolean;
  /** Whether the repository that was seen has a commit on which the project's runs began. */
  sharesCommits(folder: KnownFolder): boolean;
  /** Whether the folder that was seen has files from before its `.git`, which a new clone has not. */
  hasKeptItsFiles(): boolean;
}

/** The first rule that matches decides. They go from the strongest evidence to the weakest. */
export function recognize(seen: SeenFolder, known: KnownFolder[], disk: DiskChecks): KnownFolder | undefined {
  const here = known.filter(({ path }) => path === seen.path);
  const hasMovedHere = (folder: KnownFolder) =>
    wasCreatedTogether(folder.marks, seen.marks) && !disk.isStillAtItsPath(folder) && disk.sharesCommits(folder);

  return (
    known.find(({ marks }) => isSameOnDisk(marks, seen.marks)) ??
    here.find(({ marks }) => hasSameFileTimes(marks, seen.marks)) ??
    here.find(({ marks }) => fitsAtSamePath(marks, seen.marks)) ??
    here.find(({ marks }) => isSameFolder(marks.folder, seen.marks.folder) && disk.hasKeptItsFiles()) ??
    known.find(hasMovedHere)
  );
}

/** `git init` in a folder, or deleting its `.git`, makes no new project. */
export function isSameOnDisk(one: FolderFingerprint, other: FolderFingerprint): boolean {
  return one.git && other.git ? isSameFolder(one.git, other.git) : isSameFolder(one.folder, other.folder);
}

/** Whether a folder at a project's last path is still that project. */
export function fitsAtSamePath(known: FolderFingerprint, seen: FolderFingerprint): boolean {
  if (isSameOnDisk(known, seen) || hasSameFileTimes(known, seen)) return true;
  if (known.git === null || seen.git === null) return known.git === seen.git;

  // An older release kept only the time of `description`, which may have been edited since.
  const [createdAt] = known.createdFiles;
  const sinceBirth = (createdAt ?? Number.NaN) - seen.git.bornAt;
  if (known.git.inode === '') return sinceBirth >= 0 && sinceBirth < CREATION_MS;
  return createdAt === undefined && seen.createdFiles.length === 0 && known.git.bornAt === seen.git.bornAt;
}

/** Releases before ledger 3 kept no marks but the path and the time in the key. */
export function folderFromKey({ key, root }: { key: string; root: string }): KnownFolder {
  const unknown = { inode: '', bornAt: 0 };
  const [, createdAt] = /^git:.*:(\d+)$/s.exec(key) ?? [];
  const createdFiles = createdAt === undefined ? [] : [Number(createdAt)];
  const marks = { git: createdAt === undefined ? null : unknown, folder: unknown, createdFiles };
  return { projectKey: key, kind: 'project', path: root, firstPath: root, marks };
}

/** An archive keeps times only to the second. Unrelated repositories may share one, so this alone proves nothing. */
function wasCreatedTogether(known: FolderFingerprint, seen: FolderFingerprint): boolean {
  const keptTimes = known.createdFiles.flatMap((time) => [time, time - (time % 1000)]);
  return keptTimes.some((time) => seen.createdFiles.includes(time));
}
