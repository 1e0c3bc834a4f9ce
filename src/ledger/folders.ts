import type { FolderMarks } from '../git/folder-marks.ts';
import { execute, select, transaction } from './database.ts';

/** Where a project, or a linked worktree of it, was last seen. */
export interface KnownFolder {
  projectKey: string;
  kind: 'project' | 'worktree';
  path: string;
  /** Its path before any move. What the home keeps for a folder is filed under this. */
  firstPath: string;
  marks: FolderMarks;
}

type Row = Omit<KnownFolder, 'marks'> & { marks: string };

export function knownFolders(projectKey: string | null = null): KnownFolder[] {
  const rows = select<Row>(
    'SELECT * FROM folders WHERE projectKey = coalesce(?, projectKey) ORDER BY rowid DESC',
    projectKey,
  );
  return rows.map((row) => ({ ...row, marks: JSON.parse(row.marks) }));
}

/** The key of the project that was last seen at this path with these very marks. */
export function projectKeyAt(path: string, marks: FolderMarks): string | undefined {
  const sql = "SELECT projectKey FROM folders WHERE kind = 'project' AND path = ? AND marks = ? ORDER BY rowid DESC";
  return select<Pick<Row, 'projectKey'>>(sql, path, JSON.stringify(marks))[0]?.projectKey;
}

export function saveFolder({ projectKey, kind, path, firstPath, marks }: KnownFolder): void {
  execute(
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

/** Rewrites the paths that the ledger holds for a project. Those of a live run are its runner's, and stay. */
export function rewritePaths(projectKey: string, newPath: (path: string) => string): void {
  transaction(() => {
    for (const [table, column, condition] of PATH_COLUMNS) {
      const sql = `SELECT rowid AS id, ${column} AS path FROM ${table} WHERE ${condition}`;
      for (const { id, path } of select<{ id: number; path: string }>(sql, projectKey))
        if (newPath(path) !== path) execute(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, newPath(path), id);
    }
  });
}
