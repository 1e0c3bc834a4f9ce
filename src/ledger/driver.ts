import { createRequire } from 'node:module';
import { pathTooLong } from '../system/errors.ts';
import { realPath } from '../system/paths.ts';

export type SqlValue = string | number | null;

/** The part of `node:sqlite` that the ledger uses. */
export interface Connection {
  exec(sql: string): void;
  prepare(sql: string): {
    all<Row>(...parameters: SqlValue[]): Row[];
    run(...parameters: SqlValue[]): { changes: number | bigint; lastInsertRowid: number | bigint };
  };
  close(): void;
}

interface Driver {
  DatabaseSync: new (file: string, options: { readOnly: boolean }) => Connection;
}

/** SQLite's limit of 512 bytes, less the suffix of its journal. */
const LONGEST_PATH_BYTES = 504;

let driver: Driver | undefined;

export function connect(file: string, { readOnly = false, busyTimeoutMs = 0 } = {}): Connection {
  driver ??= loadDriver();

  try {
    const connection = new driver.DatabaseSync(file, { readOnly });
    connection.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
    return connection;
  } catch (error) {
    if (Buffer.byteLength(realPath(file)) <= LONGEST_PATH_BYTES) throw error;
    throw pathTooLong(realPath(file), `SQLite allows ${LONGEST_PATH_BYTES} bytes`);
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && /database is (locked|busy)/.test(error.message);
}

export function loadDriver(): Driver {
  const load = createRequire(import.meta.filename);
  const { emitWarning } = process;
  // Node 22 announces that the module is experimental, which is nothing that a user can act on.
  process.emitWarning = () => {};
  try {
    return load('node:sqlite');
  } catch {
    return load('@photostructure/sqlite');
  } finally {
    process.emitWarning = emitWarning;
  }
}
