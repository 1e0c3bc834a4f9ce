import fs from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { orUndefined } from '../system/errors.ts';
import { ifPresent, isTemporaryPath, readTextOrEmpty, removeTree, temporaryPathIn } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { newId } from '../system/id.ts';
import { storePath } from '../system/store.ts';

/*
 * A spare holds the dependencies of a worktree that is no longer needed. The project's next worktree takes it, and then
 * copies only what differs. A spare is added and taken by one rename, so no lock is needed.
 */

const SPARES = 'spares';
const SIZE_FILE = 'bytes';
/** No process takes this long to add or take one. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export const spareBytesOf = ({ maxSpareMegabytes }: { maxSpareMegabytes: number }): number =>
  maxSpareMegabytes * 1024 * 1024;

const prefixOf = (repository: string) => `${sha256(repository).slice(0, 16)}-`;

/** `fill` moves files into a folder, and returns their size. Then the oldest spares go, until all fit into `mostBytes`. */
export function addSpare(repository: string, mostBytes: number, fill: (folder: string) => number): void {
  withTemporaryFolder((folder) => {
    const bytes = fill(folder);
    if (bytes === 0 || bytes > mostBytes) return;

    fs.writeFileSync(path.join(folder, SIZE_FILE), String(bytes));
    fs.renameSync(folder, storePath(SPARES, prefixOf(repository) + newId()));
  });

  let total = 0;
  for (const { folder } of listSpares()) {
    total += Number(readTextOrEmpty(path.join(folder, SIZE_FILE)));
    if (total > mostBytes) claim(folder, () => {});
  }
}

/** Gives `use` the project's newest spare, if it has one. Whatever `use` leaves in it is removed. */
export function takeSpare(repository: string, use: (folder: string) => void): void {
  listSpares().some(({ folder }) => path.basename(folder).startsWith(prefixOf(repository)) && claim(folder, use));
}

/** Those that were added by `time`, and what killed processes have left behind. */
export function sparesOlderThan(time: number): string[] {
  const abandonedBy = Date.now() - ABANDONED_AFTER_MS;
  return entries()
    .filter(({ folder, addedAt }) => addedAt <= (isTemporaryPath(folder) ? abandonedBy : time))
    .map(({ folder }) => folder);
}

/** False if another process was first. */
function claim(spare: string, use: (folder: string) => void): boolean {
  return withTemporaryFolder((temporary) => {
    const folder = path.join(temporary, 'spare');
    orUndefined(() => fs.renameSync(spare, folder));
    const isClaimed = fs.existsSync(folder);
    if (isClaimed) use(folder);
    return isClaimed;
  });
}

function withTemporaryFolder<Value>(use: (folder: string) => Value): Value {
  const folder = temporaryPathIn(storePath(SPARES));
  fs.mkdirSync(folder, { recursive: true });
  try {
    return use(folder);
  } finally {
    removeTree(folder);
  }
}

const listSpares = () => entries().filter(({ folder }) => !isTemporaryPath(folder));

/** Newest first. */
function entries(): { folder: string; addedAt: number }[] {
  return (ifPresent(() => fs.readdirSync(storePath(SPARES))) ?? [])
    .map((name) => storePath(SPARES, name))
    .map((folder) => ({ folder, addedAt: lstatIfPresent(folder)?.mtimeMs ?? 0 }))
    .sort((one, other) => other.addedAt - one.addedAt);
}
