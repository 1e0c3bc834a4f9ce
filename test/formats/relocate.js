import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { rowsOf, withLedger } from './ledger.js';

/** The lengths at which the released formats use a SHA-256. */
const HASH_LENGTHS = [12, 16, 64];

const sha256 = (content) => createHash('sha256').update(content).digest('hex');

/**
 * Makes the home and projects in the folder `to`, which a release made in `from`, what it would have made in `to`.
 * That changes the path itself, each name that is a hash of a path, and the hash of each file that holds any of these.
 */
export function relocate(from, to) {
  const home = path.join(to, 'home');
  const newHashes = new Map();
  const rewrite = (text) =>
    text.replaceAll(from, to).replaceAll(/\b[0-9a-f]{12,64}\b/g, (hash) => newHashes.get(hash) ?? hash);

  const files = textsOfFiles(to);
  const hashed = [...hashedNames(from, home), ...files.values()].map((text) => [text, sha256(bytesOf(text))]);
  // A hashed text may hold another's hash, as a result holds its contract's. So this repeats until none changes.
  for (let hasChanged = true; hasChanged; ) {
    hasChanged = false;
    for (const [text, before] of hashed) {
      const after = sha256(bytesOf(rewrite(text)));
      if (after === (newHashes.get(before) ?? before)) continue;

      for (const length of HASH_LENGTHS) newHashes.set(before.slice(0, length), after.slice(0, length));
      hasChanged = true;
    }
  }

  for (const [file, text] of files) if (rewrite(text) !== text) writeKeepingTimes(file, bytesOf(rewrite(text)));
  renameAll(home, rewrite);
  rewriteLedger(home, rewrite);
}

/** Latin-1 keeps every byte, also of a file that is not text. */
const bytesOf = (text) => Buffer.from(text, 'latin1');

function writeKeepingTimes(file, content) {
  const { atime, mtime } = fs.statSync(file);
  fs.writeFileSync(file, content);
  fs.utimesSync(file, atime, mtime);
}

function textsOfFiles(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('ledger.sqlite'))
    .map(({ parentPath, name }) => path.join(parentPath, name));
  return new Map(files.map((file) => [file, fs.readFileSync(file, 'latin1')]));
}

/** What was hashed for the names of stat caches, locks, pipeline projects, and folders of contracts, long runs and planning. */
function hashedNames(from, home) {
  const workspaces = rowsOf({ home }, 'SELECT DISTINCT workspace FROM runs').map(({ workspace }) => workspace);
  const phases = rowsOf({ home }, "SELECT taskId FROM tasks WHERE phaseId = 'phase-planning'");

  const ofProjects = rowsOf({ home }, 'SELECT key, root FROM projects').flatMap(({ key, root }) => {
    const plannings = phases.map(({ taskId }) => JSON.stringify([key, root, taskId]));
    const planningFolders = plannings.map((planning) => `${from}/home/planning/${sha256(planning).slice(0, 16)}`);
    return [key, root, `${key}\0${root}`, ...plannings, ...planningFolders];
  });
  return [...workspaces, ...ofProjects];
}

function renameAll(folder, rewrite) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const renamed = path.join(folder, rewrite(entry.name));
    fs.renameSync(path.join(folder, entry.name), renamed);
    if (entry.isDirectory()) renameAll(renamed, rewrite);
  }
}

function rewriteLedger(home, rewrite) {
  const columns = rowsOf(
    { home },
    `SELECT tables.name AS tableName, columns.name AS columnName
     FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
     WHERE tables.type = 'table' AND columns.type = 'TEXT'`,
  );

  withLedger(home, (ledger) => {
    ledger.function('rewrite', (text) => (text === null ? null : rewrite(text)));
    ledger.exec('PRAGMA foreign_keys = OFF; BEGIN');
    for (const { tableName, columnName } of columns) {
      ledger.exec(`UPDATE "${tableName}" SET "${columnName}" = rewrite("${columnName}")`);
    }
    ledger.exec('COMMIT');
  });
}
