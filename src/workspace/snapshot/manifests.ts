import fs from 'node:fs';
import { machineError } from '../../system/errors.ts';
import { ifPresent, readOwnJson, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import type { FileState, Snapshot } from './snapshot.ts';

const FORMAT_VERSION = 1;

interface Manifest extends Omit<Snapshot, 'id' | 'files'> {
  formatVersion: number;
  files: [string, FileState][];
}

export function manifestPath(id: string): string {
  return homePath('snapshots', `${id}.json`);
}

/** Stores a snapshot under the hash of its manifest, and makes it the workspace's stat cache. */
export function saveSnapshot(contents: Omit<Snapshot, 'id'>): Snapshot {
  const manifest: Manifest = { formatVersion: FORMAT_VERSION, ...contents, files: [...contents.files] };
  const text = JSON.stringify(manifest);
  const id = sha256(text);

  if (!fs.existsSync(manifestPath(id))) writeAtomically(manifestPath(id), text);
  writeAtomically(latestPointer(contents.workspace), id, { durable: false });
  return { id, ...contents };
}

export function loadSnapshot(id: string): Snapshot {
  const snapshot = findSnapshot(id);
  if (snapshot !== undefined) return snapshot;

  throw machineError(
    'SNAPSHOT_MISSING',
    `The snapshot ${manifestPath(id)} is gone, so the workspace cannot be compared with it.`,
    '`agentctl gc` frees those of finished tasks for good. If it was lost another way, restore the home from a backup.',
  );
}

export function findSnapshot(id: string): Snapshot | undefined {
  const manifest = readOwnJson<Manifest>(manifestPath(id));
  if (manifest === undefined) return undefined;

  const { formatVersion: _, files, ...rest } = manifest;
  return { id, ...rest, files: new Map(files) };
}

export function latestSnapshotOf(workspace: string): Snapshot | undefined {
  const id = ifPresent(() => fs.readFileSync(latestPointer(workspace), 'utf8'));
  return id ? findSnapshot(id) : undefined;
}

function latestPointer(workspace: string): string {
  return homePath('snapshots', 'latest', sha256(workspace));
}
