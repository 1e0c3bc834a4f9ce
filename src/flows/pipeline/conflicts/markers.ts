import fs from 'node:fs';
import path from 'node:path';
import { linesOf, markerFinder } from '../../../git/conflict-hunks.ts';
import { readConflictedFiles, sidesOf } from '../../../git/conflicted-files.ts';
import type { Conflict } from '../../../ledger/pipeline/conflicts.ts';
import { toFsPath } from '../../../system/file-names.ts';

/** Returns a function that lists the conflicting files which, in the worktree, still have git's markers. */
export async function leftoverMarkerFinder(worktree: string, conflict: Conflict): Promise<() => string[]> {
  const finders = new Map<string, (lines: string[]) => boolean>();
  for await (const file of readConflictedFiles(worktree, conflict))
    finders.set(file.path, markerFinder(file.merged?.lines ?? [], file.hunks, sidesOf(file)));

  const linesIn = (file: string) => {
    const where = toFsPath(path.join(worktree, file));
    return fs.existsSync(where) && fs.lstatSync(where).isFile() ? linesOf(fs.readFileSync(where)) : [];
  };
  return () => conflict.files.filter((file) => finders.get(file)?.(linesIn(file)));
}
