import fs from 'node:fs';
import path from 'node:path';
import { findHunks, linesOf } from '../git/conflict-hunks.ts';
import { tryGit } from '../git/git.ts';
import { keepsLinesOutsideHunks } from '../git/outside-hunks.ts';
import { removeTree, temporaryPathIn } from '../system/files.ts';
import { storePath } from '../system/store.ts';
import { storeFile } from './capture.ts';
import { coverageMatcher } from './compare.ts';
import { hasObject, objectPath, readObject } from './objects.ts';
import { fetchContents, LARGEST_PATCHED_FILE } from './patch.ts';
import { obstaclesTo } from './restore-files.ts';
import {
  absolutePathIn,
  type Change,
  type FileState,
  isLink,
  isSameState,
  pathsOf,
  type Snapshot,
} from './snapshot.ts';

export interface MergedChanges {
  /** From the workspace as it is. A text file with a conflict has git's markers, and any other is left as it is. */
  changes: Change[];
  conflicts: string[];
}

const OURS = 'the workspace';
const THEIRS = 'the task';
const LABELS = ['-L', OURS, '-L', 'before the task', '-L', THEIRS];

/** Works out how changes that were made elsewhere apply to a workspace. Both of their sides must be in the store. */
export async function mergeChanges(changes: readonly Change[], now: Snapshot): Promise<MergedChanges> {
  const isCovered = coverageMatcher(now.lens);
  const stateOf = (file: string) => (isCovered(file) ? now.files.get(file) : storeFile(absolutePathIn(now, file)));
  const current = changes.map((change) => ({ ...change, ours: stateOf(change.path) ?? null }));
  await fetchContents(
    current.map(({ path: file, ours }) => ({ path: file, before: ours, after: null })),
    now,
  );

  const merged: Change[] = [];
  const conflicts = new Set<string>();
  for (const { path: file, before, after, ours } of current) {
    const { state, hasConflict } = await mergeFile(before, ours, after);
    if (hasConflict) conflicts.add(file);
    if (!isSameState(ours, state)) merged.push({ path: file, before: ours, after: state });
  }

  const removals = merged.filter(({ after }) => after === null);
  const isBlocked = (change: Change) => obstaclesTo(now, [change, ...removals]).length > 0;
  const blocked = obstaclesTo(now, merged).length > 0 ? merged.filter(isBlocked) : [];
  for (const { path: file } of blocked) conflicts.add(file);
  return { changes: merged.filter((change) => !blocked.includes(change)), conflicts: [...conflicts].sort() };
}

/** The files that these changes leave with the markers of such a merge. */
export function withMergeMarkers(changes: readonly Change[]): string[] {
  return pathsOf(changes.filter(({ after }) => hasMergeMarkers(after)));
}

export function hasMergeMarkers(state: FileState | null): boolean {
  return readObject(state, LARGEST_PATCHED_FILE)?.includes(`<<<<<<< ${OURS}`) ?? false;
}

/** For a change from a file with the markers of such a merge: whether it removes a line that had been merged cleanly. */
export function dropsMergedLines({ before, after }: Change): boolean {
  const linesIn = (state: FileState | null) => linesOf(readObject(state, LARGEST_PATCHED_FILE) ?? Buffer.alloc(0));
  const merged = linesIn(before);
  const text = merged.filter((line) => !line.startsWith(`>>>>>>> ${THEIRS}`));
  return !keepsLinesOutsideHunks(merged, findHunks(merged, { ours: text, theirs: text }), linesIn(after));
}

async function mergeFile(base: FileState | null, ours: FileState | null, theirs: FileState | null) {
  if (isSameState(ours, theirs)) return { state: ours, hasConflict: false };
  if (isSameState(ours, base)) return { state: theirs, hasConflict: false };

  const areFiles = [base, ours, theirs].every((state) => state === null || (!isLink(state) && hasObject(state)));
  if (ours === null || theirs === null || !areFiles) return { state: ours, hasConflict: true };

  const mode = theirs.mode === base?.mode ? ours.mode : theirs.mode;
  const unchanged = ours.hash === theirs.hash || ours.hash === base?.hash ? theirs : theirs.hash === base?.hash && ours;
  const { state, hasConflict } = unchanged
    ? { state: unchanged, hasConflict: false }
    : await mergeText(base, ours, theirs);
  return { state: state && { mode, size: state.size, hash: state.hash }, hasConflict };
}

/** Git leaves a binary file as it is, and fails as it does for a conflict. */
async function mergeText(base: FileState | null, ours: FileState, theirs: FileState) {
  const scratch = temporaryPathIn(storePath());
  const [result, empty] = [path.join(scratch, 'result'), path.join(scratch, 'empty')];
  fs.mkdirSync(scratch);
  try {
    fs.copyFileSync(objectPath(ours.hash), result);
    fs.writeFileSync(empty, '');
    const files = [result, base === null ? empty : objectPath(base.hash), objectPath(theirs.hash)];
    const hasConflict = (await tryGit(['merge-file', '--quiet', ...LABELS, ...files], { cwd: scratch })) === null;
    return { state: storeFile(result), hasConflict };
  } finally {
    removeTree(scratch);
  }
}
