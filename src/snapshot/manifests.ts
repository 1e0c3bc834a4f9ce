import fs from 'node:fs';
import { machineError } from '../system/errors.ts';
import { ifPresent, readOwnJson, writeAtomically } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { storePath } from '../system/store.ts';
import { LayeredMap } from './layered-map.ts';
import type { FileState, Snapshot } from './snapshot.ts';

/** Version 1 had no `base`, and reads as it is. */
const FORMAT_VERSION = 2;

/** With more than this share of its files changed, a snapshot becomes the base for the next. */
const LARGEST_SHARE_OF_BASE = 1 / 8;

type Contents = Omit<Snapshot, 'id' | 'base'>;
type Files = Snapshot['files'];

interface Manifest extends Omit<Contents, 'files'> {
  formatVersion: number;
  /** A manifest that lists every file. This one then lists only what differs, with null for what is gone. */
  base?: string | undefined;
  files: [string, FileState | null][];
}

/** A cache: reading a large base is much of a snapshot's cost, and a process mostly needs the same one again. */
let lastBase: { id: string; files: Files } | undefined;

export const manifestPath = (id: string): string => storePath('snapshots', `${id}.json`);
const latestPointer = (workspace: string) => storePath('snapshots', 'latest', sha256(workspace));

/** Stores a snapshot under the hash of its manifest, as the workspace's latest, which the next one uses as a cache. */
export function saveSnapshot(contents: Contents, previous: Snapshot | undefined, changedSince: string[]): Snapshot {
  const { files, workspace } = contents;
  const isBaseKept = previous !== undefined && fs.existsSync(manifestPath(previous.base.id));
  const changed = [...new Set([...(previous?.base.changed ?? []), ...changedSince])];
  const base =
    isBaseKept && changed.length <= files.size * LARGEST_SHARE_OF_BASE ? { id: previous.base.id, changed } : null;

  const listed: Manifest['files'] = base ? changed.map((file) => [file, files.get(file) ?? null]) : [...files];
  const manifest: Manifest = { formatVersion: FORMAT_VERSION, ...contents, base: base?.id, files: listed };
  const id = storeManifest(manifest);

  writeAtomically(latestPointer(workspace), id, { durable: false });
  return { ...contents, id, base: base ?? { id, changed: [] } };
}

/** Stores a snapshot again for a workspace that has moved, and returns the new id. One that is gone keeps its id. */
export function movedSnapshot(id: string, newPath: (file: string) => string): string {
  const manifest = readOwnJson<Manifest>(manifestPath(id));
  if (manifest === undefined) return id;

  const { workspace, hooksFolder, repositories, base, files } = manifest;
  return storeManifest({
    ...manifest,
    formatVersion: FORMAT_VERSION,
    workspace: newPath(workspace),
    hooksFolder: hooksFolder && newPath(hooksFolder),
    repositories: repositories.map((repository) => ({ ...repository, gitDir: newPath(repository.gitDir) })),
    base: base ?? id,
    files: base === undefined ? [] : files,
  });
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

  const { formatVersion: _, base, files: listed, ...rest } = manifest;
  const inherited = base === undefined ? new LayeredMap<FileState>() : filesOfBase(base);
  if (inherited === undefined) return undefined;

  const files = inherited.with(listed);
  if (base === undefined) lastBase = { id, files };
  const changed = base === undefined ? [] : listed.map(([file]) => file);
  return { ...rest, id, files, base: { id: base ?? id, changed } };
}

export function latestSnapshotOf(workspace: string): Snapshot | undefined {
  const id = ifPresent(() => fs.readFileSync(latestPointer(workspace), 'utf8'));
  return id ? findSnapshot(id) : undefined;
}

function storeManifest(manifest: Manifest): string {
  const bytes = Buffer.from(JSON.stringify(manifest));
  const id = sha256(bytes);
  if (!fs.existsSync(manifestPath(id))) writeAtomically(manifestPath(id), bytes);
  return id;
}

function filesOfBase(id: string): Files | undefined {
  return lastBase?.id === id && fs.existsSync(manifestPath(id)) ? lastBase.files : findSnapshot(id)?.files;
}
