import fs from 'node:fs';
import path from 'node:path';
import { objectPath } from '../snapshot/objects.ts';
import type { RepositoryState, Snapshot } from '../snapshot/snapshot.ts';
import { waitUntil } from '../system/clock.ts';
import { refusal } from '../system/errors.ts';
import { encodeName } from '../system/file-names.ts';
import { git } from './git.ts';
import { gitFoldersOf, locate } from './locate.ts';
import {
  differingEntries,
  type Entries,
  isSubmoduleEntry,
  objectIdOf,
  readCommitEntries,
  readIndexEntries,
} from './repository.ts';

const LOCK_WAIT_MS = 3000;

/** A path's entries in the index of the repository in `folder`. Both are from the workspace root. */
export interface IndexChange {
  folder: string;
  path: string;
  before: string[];
  after: string[];
}

export async function compareIndexes(first: Snapshot, second: Snapshot): Promise<IndexChange[]> {
  const changes: IndexChange[] = [];

  for (const was of first.repositories) {
    const is = second.repositories.find(({ folder }) => folder === was.folder);
    const isUnchanged = was.head === is?.head && JSON.stringify(was.staged) === JSON.stringify(is.staged);
    if (is === undefined || isUnchanged || !isStillThere(first, was)) continue;

    const [before, after] = await Promise.all([indexOf(first, was), indexOf(first, is)]);
    for (const [file, entries] of differingEntries(before, after)) {
      changes.push({
        folder: was.folder,
        path: path.posix.join(was.folder, file),
        before: before.get(file) ?? [],
        after: entries,
      });
    }
  }
  return changes;
}

/** Returns a function that gives a changed path's entries as they are now. */
export async function currentEntries(
  { workspace }: Snapshot,
  changes: readonly IndexChange[],
): Promise<(change: IndexChange) => string[]> {
  const indexes = new Map<string, Entries>();
  for (const folder of foldersOf(changes)) indexes.set(folder, await readIndexEntries(path.join(workspace, folder)));

  return (change) => indexes.get(change.folder)?.get(pathInRepository(change)) ?? [];
}

/** Sets each path's entries to those after its change. Every other entry, and every ref, is left alone. */
export async function restoreIndex({ workspace, prefix }: Snapshot, changes: readonly IndexChange[]): Promise<void> {
  const places = foldersOf(changes).map((folder) => ({ folder, ...locate(path.join(workspace, folder)) }));
  for (const { tree } of places) await waitForIndex(tree);

  for (const { folder, tree } of places) {
    const own = changes.filter((change) => change.folder === folder);
    await returnStagedBlobs(
      tree,
      own.flatMap(({ after }) => after),
    );

    // Mode 0 drops all of a path's entries, so that the stages of a conflict come and go together.
    const records = own.flatMap((change) => {
      const noObject = '0'.repeat(objectIdOf(change.before[0] ?? change.after[0] ?? '').length);
      const name = (folder === '' ? prefix : '') + pathInRepository(change);
      return [`0 ${noObject} 0`, ...change.after].map((entry) => encodeName(`${entry}\t${name}\0`));
    });
    await git(['update-index', '-z', '--index-info'], { cwd: tree, input: Buffer.concat(records) });
  }
}

/** An editor's `git status` holds the lock for a moment. One that stays is somebody else's, and is never removed. */
export async function waitForIndex(tree: string): Promise<void> {
  const lock = path.join(locate(tree).git?.gitDir ?? tree, 'index.lock');
  if (await waitUntil(() => !fs.existsSync(lock), LOCK_WAIT_MS, 50)) return;

  throw refusal(
    'INDEX_LOCKED',
    `Another git process holds ${lock}. No work has been lost.`,
    'Let it finish, or remove the file if none is running, and repeat the command.',
  );
}

/** Git may have pruned a staged version since the index let go of it. */
async function returnStagedBlobs(tree: string, entries: string[]): Promise<void> {
  const blobs = entries.filter((entry) => !isSubmoduleEntry(entry)).map(objectIdOf);
  const kept = [...new Set(blobs)].map(objectPath).filter((file) => fs.existsSync(file));
  if (kept.length > 0)
    await git(['hash-object', '-w', '--no-filters', '--stdin-paths'], { cwd: tree, input: `${kept.join('\n')}\n` });
}

async function indexOf({ workspace }: Snapshot, { folder, head, staged }: RepositoryState): Promise<Entries> {
  const entries = await readCommitEntries(path.join(workspace, folder), head);
  for (const [file, own] of staged) {
    if (own.length === 0) entries.delete(file);
    else entries.set(file, own);
  }
  return entries;
}

function isStillThere({ workspace }: Snapshot, { folder }: RepositoryState): boolean {
  return (folder === '' ? locate(workspace).git : gitFoldersOf(path.join(workspace, folder))) !== null;
}

function foldersOf(changes: readonly IndexChange[]): string[] {
  return [...new Set(changes.map(({ folder }) => folder))];
}

function pathInRepository({ folder, path: file }: IndexChange): string {
  return folder === '' ? file : file.slice(folder.length + 1);
}
