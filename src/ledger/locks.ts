import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { homePath, homeUnwritable } from '../system/home.ts';
import { type Connection, connect, isBusy } from './driver.ts';

/*
 * A process shows that it is alive by holding an exclusive SQLite lock on an empty file. The kernel releases the lock
 * when the process dies, however that happens, and a reused pid cannot fake it. Never open a lock file from other code:
 * closing any descriptor of a file drops the process's locks on it.
 */

export interface Lock {
  release(): void;
}

/** A probe holds the file for an instant, so taking a lock has to wait at least that long. */
const PROBE_ALLOWANCE_MS = 200;

const MOST_PROBES = 5;

/** A connection that is garbage-collected takes its lock along. */
const held = new Set<Connection>();
const heldFiles = new Set<string>();

const lockPath = (name: string) => homePath('locks', name);

/**
 * Undefined when another holder has it. Releasing the lock removes its file. So whoever was waiting may get the lock of
 * a file that no longer has the name, which excludes nobody, and must then start again.
 */
export function tryLock(name: string, waitMs = PROBE_ALLOWANCE_MS): Lock | undefined {
  const file = lockPath(name);

  while (!heldFiles.has(file)) {
    // While this is open, no other file can be given the same inode number.
    const descriptor = createLockFile(file);
    const stillHasName = () =>
      fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino ===
      fs.fstatSync(descriptor, { bigint: true }).ino;

    try {
      const lock = tryLockAt(file, waitMs);
      if (lock === undefined) return undefined;
      if (stillHasName()) return removedOnRelease(name, lock, descriptor, stillHasName);
      lock.release();
    } finally {
      if (!heldFiles.has(file)) fs.closeSync(descriptor);
    }
  }
  return undefined;
}

function removedOnRelease(name: string, lock: Lock, descriptor: number, stillHasName: () => boolean): Lock {
  const file = lockPath(name);
  let isReleased = false;
  heldFiles.add(file);

  return {
    release() {
      if (isReleased) return;
      isReleased = true;
      // Only the holder may remove the file, or it could remove one that the next holder has just locked.
      if (stillHasName()) removeLock(name);
      lock.release();
      fs.closeSync(descriptor);
      heldFiles.delete(file);
      // Windows refuses to remove a file that SQLite has open. That makes it both necessary and safe to do it last.
      if (process.platform === 'win32') removeLock(name);
    },
  };
}

/** Like `tryLock`, for processes that may not share a home. The file stays. */
export function tryLockAt(file: string, waitMs: number): Lock | undefined {
  const connection = connect(file, { busyTimeoutMs: waitMs });
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if (isBusy(error)) return undefined;
    throw error;
  }

  held.add(connection);
  return {
    release() {
      if (held.delete(connection)) connection.close();
    },
  };
}

/** For a name that nobody else can hold. */
export function takeLock(name: string): Lock {
  const lock = tryLock(name, 30_000);
  if (lock === undefined) throw new Error(`the lock ${name} is already held`);
  return lock;
}

/** Probes with a read: two probes that each asked for the exclusive lock would take each other for the holder. */
export function isLocked(name: string): boolean {
  for (let probes = 1; fs.existsSync(lockPath(name)); probes++) {
    let connection: Connection | undefined;
    try {
      connection = connect(lockPath(name), { readOnly: true });
      connection.prepare('SELECT count(*) FROM sqlite_master').all();
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      // The file may have been removed just before it was opened, and made again since.
      if (probes === MOST_PROBES) throw error;
    } finally {
      connection?.close();
    }
  }
  return false;
}

/** For the holder, or for a lock whose holder has died and that will never be asked for again. */
export function removeLock(name: string): void {
  // Windows cannot remove an open file, and a leftover lock file means nothing.
  orUndefined(() => fs.rmSync(lockPath(name), { force: true }));
}

function createLockFile(file: string): number {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    return fs.openSync(file, 'a');
  } catch (error) {
    throw homeUnwritable(error);
  }
}
