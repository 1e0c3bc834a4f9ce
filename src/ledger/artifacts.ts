import type { ArtifactKind } from '../evidence/artifacts.ts';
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

export function artifactsOf(runId: string): ArtifactRecord[] {
  return select<ArtifactRecord>('SELECT kind, path, hash FROM artifacts WHERE runId = ? ORDER BY rowid', runId);
}

/** The hashes of everything that agentctl has ever sealed at this path. */
export function hashesSealedAt(path: string): string[] {
  return select<{ hash: string }>('SELECT hash FROM artifacts WHERE path = ?', path).map(({ hash }) => hash);
}
