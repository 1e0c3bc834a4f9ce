import fs from 'node:fs';
import path from 'node:path';
import {
  blobsOf,
  differingEntries,
  type GitEntries,
  type IndexFlag,
  type IndexFlags,
  objectIdOf,
  readCommitEntries,
  readIndexEntries,
  readIndexFlags,
} from '../git/entries.ts';
import { git, gitOnPaths, gitRecords } from '../git/git.ts';
import { gitFoldersOf, locate } from '../git/locate.ts';
import { waitForIndex } from '../git/operation.ts';
import { unique } from '../system/collections.ts';
import { objectPath } from './objects.ts';
import type { RepositoryState, Snapshot } from './snapshot.ts';
import { lstatIfPresent } from './walk.ts';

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
    const { folder } = was;
    const is = second.repositories.find((repository) => repository.folder === folder);
    const isUnchanged = was.head === is?.head && JSON.stringify(was.staged) === JSON.stringify(is.staged);
    if (is === undefined || isUnchanged || !isStillThere(first, was)) continue;

    const [before, now] = await Promise.all([indexOf(first, was), indexOf(first, is)]);
    for (const [file, after] of differingEntries(before, now))
      changes.push({ folder, path: path.posix.join(folder, file), before: before.get(file) ?? [], after });
  }
  return changes;
}

/** Returns a function that gives a changed path's entries as they are now. */
export async function currentEntries({ workspace }: Snapshot, changes: readonly IndexChange[]) {
  const indexes = new Map<string, GitEntries>();
  for (const folder of foldersOf(changes)) indexes.set(folder, await readIndexEntries(path.join(workspace, folder)));

  return (change: IndexChange) => indexes.get(change.folder)?.get(pathInRepository(change)) ?? [];
}

/** Sets each path's entries to those after its change. Every other entry, and every ref, is left alone. */
export async function restoreIndex({ workspace, prefix }: Snapshot, changes: readonly IndexChange[]): Promise<void> {
  const repositories = foldersOf(changes).map((folder) => ({ folder, ...locate(path.join(workspace, folder)) }));
  for (const { tree } of repositories) await waitForIndex(tree);

  for (const { folder, tree } of repositories) {
    const own = changes.filter((change) => change.folder === folder);
    await restoreStagedBlobs(tree, blobsOf(own.flatMap(({ after }) => after)));

    // Mode 0 drops all of a path's entries, so that the stages of a conflict come and go together.
    const records = own.flatMap((change) => {
      const noObject = '0'.repeat(objectIdOf(change.before[0] ?? change.after[0] ?? '').length);
      const name = (folder === '' ? prefix : '') + pathInRepository(change);
      return [`0 ${noObject} 0`, ...change.after].map((entry) => `${entry}\t${name}`);
    });
    await git(['update-index', '-z', '--index-info'], { cwd: tree, input: records });
  }
}

/** Git may have pruned a staged version since it left the index, so the store's copy is given back. */
async function restoreStagedBlobs(tree: string, blobs: string[]): Promise<void> {
  const kept = blobs.map(objectPath).filter((file) => fs.existsSync(file));
  if (kept.length > 0)
    await git(['hash-object', '-w', '--no-filters', '--stdin-paths'], { cwd: tree, input: `${kept.join('\n')}\n` });
}

async function indexOf({ workspace }: Snapshot, { folder, head, staged }: RepositoryState): Promise<GitEntries> {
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

const foldersOf = (changes: readonly IndexChange[]) => unique(changes.map(({ folder }) => folder));

function pathInRepository({ folder, path: file }: IndexChange): string {
  return folder === '' ? file : file.slice(folder.length + 1);
}

/** Gives the entries below `cwd` these flags and no others. Restore the files first, since git looks at them. */
export async function setIndexFlags(cwd: string, wanted: IndexFlags): Promise<void> {
  const [current, listed] = await Promise.all([readIndexFlags(cwd), gitRecords(['ls-files', '-z'], { cwd })]);
  const tracked = new Set(listed);
  const having = (flag: IndexFlag, list: IndexFlags) =>
    new Set(list.filter(([file, flags]) => flags.includes(flag) && tracked.has(file)).map(([file]) => file));
  const onlyIn = (one: IndexFlags, other: IndexFlags, flag: IndexFlag) => {
    const inOther = having(flag, other);
    return [...having(flag, one)].filter((file) => !inOther.has(file));
  };
  const updateIndex = async (option: string, files: string[]) => {
    if (files.length > 0) await git(['update-index', option, '-z', '--stdin'], { cwd, input: files });
  };

  const toAdd = onlyIn(wanted, current, 'intent-to-add').filter((file) => lstatIfPresent(path.join(cwd, file)));
  await updateIndex('--force-remove', toAdd);
  await gitOnPaths(cwd, ['add', '--intent-to-add', '--force'], toAdd);

  for (const flag of ['assume-unchanged', 'skip-worktree'] as const) {
    await updateIndex(`--no-${flag}`, onlyIn(current, wanted, flag));
    await updateIndex(`--${flag}`, onlyIn(wanted, current, flag));
  }
}
