import type { FolderFingerprint } from '../git/fingerprint.ts';
import { timestamp } from '../system/clock.ts';
import { executeSql, select, selectValues, transaction } from './database.ts';

export interface Project {
  /** Stays the same when the project moves. */
  key: string;
  root: string;
}

/** Call it before storing a task or an event, whose row refers to the project's. */
export function ensureProject({ key, root }: Project): void {
  executeSql('INSERT OR IGNORE INTO projects VALUES (?, ?, ?)', key, root, timestamp());
}

export function knownProjects(): Project[] {
  return select('SELECT key, root FROM projects ORDER BY root, createdAt');
}

/** Where a project, or a linked worktree of it, was last seen. */
export interface KnownFolder {
  projectKey: string;
  kind: 'project' | 'worktree';
  path: string;
  /** Its path before any move. The home's files for this folder are named after it, so they survive a move. */
  firstPath: string;
  marks: FolderFingerprint;
}

export function knownFolders(projectKey: string | null = null): KnownFolder[] {
  return select('SELECT * FROM folders WHERE projectKey = coalesce(?, projectKey) ORDER BY rowid DESC', projectKey);
}

/** The key of the project that was last seen at this path with exactly these marks. */
export function projectKeyAt(path: string, marks: FolderFingerprint): string | undefined {
  const sql = "SELECT projectKey FROM folders WHERE kind = 'project' AND path = ? AND marks = ? ORDER BY rowid DESC";
  return selectValues<string>(sql, path, JSON.stringify(marks))[0];
}

export function saveFolder({ projectKey, kind, path, firstPath, marks }: KnownFolder): void {
  executeSql(
    `INSERT INTO folders VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (projectKey, kind, firstPath) DO UPDATE SET path = excluded.path, marks = excluded.marks`,
    ...[projectKey, kind, path, firstPath, JSON.stringify(marks)],
  );
}

const OF_PROJECT = 'taskRef IN (SELECT ref FROM tasks WHERE projectKey = ?)';
const PATH_COLUMNS = [
  ['projects', 'root', 'key = ?'],
  ['pipelineProjects', 'root', 'key = ?'],
  ['folders', 'path', "kind = 'worktree' AND projectKey = ?"],
  ['runs', 'workspace', `finishedAt IS NOT NULL AND ${OF_PROJECT}`],
  ['runs', 'contractPath', `finishedAt IS NOT NULL AND ${OF_PROJECT}`],
  ['artifacts', 'path', `runId IN (SELECT id FROM runs WHERE ${OF_PROJECT})`],
];

/** Rewrites a project's paths in the ledger. A live run keeps its paths, because its runner still uses them. */
export function rewritePaths(projectKey: string, newPath: (path: string) => string): void {
  transaction(() => {
    for (const [table, column, condition] of PATH_COLUMNS) {
      const sql = `SELECT rowid AS id, ${column} AS path FROM ${table} WHERE ${condition}`;
      for (const { id, path } of select<{ id: number; path: string }>(sql, projectKey))
        if (newPath(path) !== path) executeSql(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, newPath(path), id);
    }
  });
}
