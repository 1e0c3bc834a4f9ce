import path from 'node:path';
import type { ArtifactKind } from '../evidence/artifacts.ts';
import type { SealedFiles } from '../job/job.ts';
import { relativePath } from '../system/paths.ts';
import { execute, insert, select, transaction } from './database.ts';

export interface ArtifactRecord {
  kind: ArtifactKind;
  /** Its place beside the contract, whether or not it is there now. */
  path: string;
  hash: string;
}

export function recordArtifacts(runId: string, artifacts: readonly ArtifactRecord[]): void {
  transaction(() => {
    execute('DELETE FROM artifacts WHERE runId = ?', runId);
    for (const { kind, path, hash } of artifacts) insert('artifacts', { runId, kind, path, hash });
  });
}

/** Without those whose only copy `gc` has freed. */
export function artifactsOf(runId: string): ArtifactRecord[] {
  return select<ArtifactRecord>(
    'SELECT kind, path, hash FROM artifacts WHERE runId = ? AND NOT collected ORDER BY rowid',
    runId,
  );
}

export function markCollected(runId: string, kind: ArtifactKind): void {
  execute('UPDATE artifacts SET collected = 1 WHERE runId = ? AND kind = ?', runId, kind);
}

/** The hashes of everything that agentctl has ever sealed at this path. */
export function hashesSealedAt(path: string): string[] {
  return select<{ hash: string }>('SELECT hash FROM artifacts WHERE path = ?', path).map(({ hash }) => hash);
}

export function sealedFilesIn(workspace: string): SealedFiles {
  const prefix = path.join(workspace, path.sep);
  const sql = 'SELECT path, hash FROM artifacts WHERE path > ? AND path < ?';
  const files: SealedFiles = {};
  for (const { path: file, hash } of select<ArtifactRecord>(sql, prefix, `${prefix}\u{10FFFF}`)) {
    const name = relativePath(workspace, file);
    files[name] = [...(files[name] ?? []), hash];
  }
  return files;
}
