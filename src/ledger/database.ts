import fs from 'node:fs';
import { AgentctlError, machineError, messageOf, orUndefined } from '../system/errors.ts';
import { homePath, homeUnwritable, prepareHome } from '../system/home.ts';
import { type Connection, connect, isBusy, type SqlValue } from './driver.ts';
import { MIGRATIONS } from './schema.ts';

/** Values by column name. A boolean is stored as 0 or 1, and an object or a list as JSON. */
type Columns = Record<string, SqlValue | boolean | object>;

/** The columns that are read back as booleans, and those that are read back from JSON, in whichever table. */
const BOOLEAN_COLUMNS = ['inTakeover', 'attemptCounted', 'cancelRequested', 'deliverable', 'shared', 'collected'];
const JSON_COLUMNS = [
  'tokenUsage',
  'marks',
  'payload',
  'dependsOn',
  'spec',
  'progress',
  'types',
  'projectIds',
  'draft',
];

const BUSY_TIMEOUT_MS = 30_000;
const WAL_SWITCH_TRIES = 100;

const connections = new Map<string, Connection>();
let isInTransaction = false;

export const ledgerPath = (): string => homePath('ledger.sqlite');

/** Returns no rows if the ledger does not exist yet: reading never creates it. */
export function select<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
  if (!connections.has(ledgerPath()) && !fs.existsSync(ledgerPath())) return [];
  return withLedger((ledger) => ledger.prepare(sql).all<Columns>(...parameters)).map(decoded) as Row[];
}

function decoded(stored: Columns): Columns {
  const row = { ...stored };
  for (const name of BOOLEAN_COLUMNS) if (name in row) row[name] = row[name] === 1;
  for (const name of JSON_COLUMNS) if (name in row) row[name] = JSON.parse(String(row[name]));
  return row;
}

/** The rows whose columns equal those of `where`, oldest first. */
export function rowsOf<Row>(table: string, where: Columns = {}): Row[] {
  const condition = equalities(where).join(' AND ') || 'true';
  return select(`SELECT * FROM ${table} WHERE ${condition} ORDER BY rowid`, ...valuesOf(where));
}

/** The first column of each row. */
export function selectValues<Value>(sql: string, ...parameters: SqlValue[]): Value[] {
  return select<Record<string, Value>>(sql, ...parameters).flatMap((row) => Object.values(row).slice(0, 1));
}

/** For a row that another row refers to, so that its absence is a bug. */
export function required<Row>(row: Row | undefined, name: string): Row {
  if (row === undefined) throw new Error(`${name} is not in the ledger`);
  return row;
}

/** Returns the number of rows changed. */
export function executeSql(sql: string, ...parameters: SqlValue[]): number {
  return withLedger((ledger) => Number(ledger.prepare(sql).run(...parameters).changes));
}

export function insert(table: string, row: Columns, verb: 'INSERT' | 'INSERT OR IGNORE' | 'REPLACE' = 'INSERT'): void {
  const names = Object.keys(row);
  executeSql(`${verb} INTO ${table} (${names.join()}) VALUES (${names.map(() => '?').join()})`, ...valuesOf(row));
}

/** Sets `changes` in the rows whose columns equal those of `where`. */
export function update(table: string, where: Columns, changes: Columns): void {
  const sql = `UPDATE ${table} SET ${equalities(changes).join()} WHERE ${equalities(where).join(' AND ')}`;
  executeSql(sql, ...valuesOf(changes), ...valuesOf(where));
}

const equalities = (columns: Columns) => Object.keys(columns).map((name) => `${name} = ?`);

function valuesOf(columns: Columns): SqlValue[] {
  return Object.values(columns).map((value) => {
    if (typeof value === 'boolean') return Number(value);
    return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
  });
}

/** Changes whenever any process writes to the ledger. It reads no table, so it is cheap to poll. */
export function ledgerRevision(): string {
  return selectValues<string>("SELECT data_version || '.' || total_changes() FROM pragma_data_version")[0] ?? 'none';
}

/** Opens the ledger, runs SQLite's integrity check and returns the problems that it reports. */
export function checkLedgerIntegrity(): string[] {
  const rows = withLedger((ledger) => ledger.prepare('PRAGMA quick_check').all<{ quick_check: string }>());
  return rows.map((row) => row.quick_check).filter((line) => line !== 'ok');
}

/** Runs `work` while no other process can write. An inner transaction joins the outer one. */
export function transaction<Value>(work: () => Value): Value {
  return isInTransaction ? work() : withLedger((ledger) => inTransaction(ledger, work));
}

function inTransaction<Value>(ledger: Connection, work: () => Value): Value {
  ledger.exec('BEGIN IMMEDIATE');
  isInTransaction = true;
  try {
    const value = work();
    ledger.exec('COMMIT');
    return value;
  } catch (error) {
    // After some failures, such as a full disk, SQLite has already rolled back.
    orUndefined(() => ledger.exec('ROLLBACK'));
    throw error;
  } finally {
    isInTransaction = false;
  }
}

function withLedger<Value>(work: (ledger: Connection) => Value): Value {
  try {
    const ledger = connections.get(ledgerPath()) ?? open();
    connections.set(ledgerPath(), ledger);
    return work(ledger);
  } catch (error) {
    throw toLedgerError(error);
  }
}

function open(): Connection {
  prepareHome();

  const ledger = connect(ledgerPath(), { busyTimeoutMs: BUSY_TIMEOUT_MS });
  try {
    if (versionOf(ledger) < MIGRATIONS.length) migrate(ledger);
    ledger.exec('PRAGMA foreign_keys = ON');
    return ledger;
  } catch (error) {
    ledger.close();
    throw error;
  }
}

function versionOf(ledger: Connection): number {
  const version = ledger.prepare('PRAGMA user_version').all<{ user_version: number }>()[0]?.user_version ?? 0;
  if (version <= MIGRATIONS.length) return version;

  throw machineError(
    'LEDGER_TOO_NEW',
    `The ledger ${ledgerPath()} has format ${version}, and this agentctl reads up to ${MIGRATIONS.length}. It was not changed.`,
    'Upgrade agentctl, or set AGENTCTL_HOME to another folder.',
  );
}

function migrate(ledger: Connection): void {
  switchToWal(ledger);
  inTransaction(ledger, () => {
    for (const step of MIGRATIONS.slice(versionOf(ledger))) ledger.exec(step);
    ledger.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

/** The switch ignores the busy timeout, so it fails now and then when several processes open a new ledger at once. */
function switchToWal(ledger: Connection): void {
  for (let tries = 1; ; tries++) {
    try {
      ledger.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (!isBusy(error) || tries === WAL_SWITCH_TRIES) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10 + Math.random() * 40);
    }
  }
}

function toLedgerError(error: unknown): unknown {
  if (error instanceof AgentctlError) return error;

  const message = messageOf(error);
  if (/not a database|malformed|no such table/.test(message)) {
    return machineError(
      'LEDGER_CORRUPT',
      `The ledger ${ledgerPath()} is damaged (${message}). It was not changed.`,
      'Restore it from a backup, or move it aside to start a new one. Sealed results still verify by their .sha256 files.',
    );
  }
  if (/readonly database|unable to open database/.test(message)) return homeUnwritable(error);
  if (/disk is full|disk I\/O error/.test(message)) {
    const hint = 'Free some space and repeat the command.';
    return machineError('DISK_FULL', `Cannot write the ledger ${ledgerPath()}: ${message}.`, hint);
  }
  if (isBusy(error)) {
    const cause = `Another process has kept the ledger ${ledgerPath()} locked for ${BUSY_TIMEOUT_MS / 1000} s.`;
    return machineError('LEDGER_BUSY', cause, 'Close whatever has it open and repeat the command.');
  }
  return error;
}
