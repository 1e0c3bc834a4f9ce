import fs from 'node:fs';
import path from 'node:path';
import { homePath, homeUnwritable } from '../system/home.ts';
import { type Connection, connect, isBusy } from './driver.ts';

/*
 * Liveness. A process shows that it is alive by holding an exclusive SQLite lock on an empty file. The kernel releases
 * it when the process dies, however that happens, and no reused pid can fake it. Never open a lock file through `fs`:
 * closing any descriptor of a file drops the process's locks on it.
 */

export interface Lock {
  release(): void;
}

/** A probe holds the file for an instant, so taking a lock has to wait at least that long. */
const PROBE_ALLOWANCE_MS = 200;

/** A connection that is garbage-collected takes its lock along. */
const held = new Set<Connection>();

/** Undefined when another holder has it. */
export function tryLock(name: string, waitMs = PROBE_ALLOWANCE_MS): Lock | undefined {
  return hold(openLockFile(name, waitMs));
}

/** Like `tryLock`, for processes that may not share a home. */
export function tryLockAt(file: string, waitMs: number): Lock | undefined {
  return hold(connect(file, { busyTimeoutMs: waitMs }));
}

function hold(connection: Connection): Lock | undefined {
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
  // Asked only after a failure to open it, a file that had just been created would pass for one that cannot be opened.
  if (!fs.existsSync(lockPath(name))) return false;

  let connection: Connection | undefined;
  try {
    connection = connect(lockPath(name), { readOnly: true });
    connection.prepare('SELECT count(*) FROM sqlite_master').all();
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    if (fs.existsSync(lockPath(name))) throw error;
    return false;
  } finally {
    connection?.close();
  }
}

/** Only for a lock that will never be asked for again. */
export function removeLock(name: string): void {
  try {
    fs.rmSync(lockPath(name), { force: true });
  } catch {
    // Windows cannot remove an open file, and a leftover lock file means nothing.
  }
}

function openLockFile(name: string, busyTimeoutMs: number): Connection {
  try {
    fs.mkdirSync(path.dirname(lockPath(name)), { recursive: true });
    return connect(lockPath(name), { busyTimeoutMs });
  } catch (error) {
    throw error instanceof Error && /unable to open/.test(error.message) ? homeUnwritable(error) : error;
  }
}

function lockPath(name: string): string {
  return homePath('locks', name);
}
