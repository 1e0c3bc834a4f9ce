import path from 'node:path';
import type { ArtifactKind } from '../evidence/artifacts.ts';
import type { SealedFiles } from '../job/job.ts';
import { relativePath } from '../system/paths.ts';
import { executeSql, insert, select, selectValues, transaction, update } from './database.ts';

export interface ArtifactRecord {
  kind: ArtifactKind;
  /** The file's path beside the contract. The file may since have been removed. */
  path: string;
  hash: string;
  /** `gc` has deleted the home's copy. */
  collected?: boolean;
}

export function recordArtifacts(runId: string, artifacts: readonly ArtifactRecord[]): void {
  transaction(() => {
    executeSql('DELETE FROM artifacts WHERE runId = ?', runId);
    for (const { kind, path, hash, collected = false } of artifacts)
      insert('artifacts', { runId, kind, path, hash, collected });
  });
}

export function artifactsOf(runId: string): ArtifactRecord[] {
  return select('SELECT kind, path, hash, collected FROM artifacts WHERE runId = ? ORDER BY rowid', runId);
}

export function markCollected(runId: string, kind: ArtifactKind): void {
  update('artifacts', { runId, kind }, { collected: true });
}

/** The hashes of everything that agentctl has ever sealed at this path. */
export function hashesSealedAt(path: string): string[] {
  return selectValues('SELECT hash FROM artifacts WHERE path = ?', path);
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
