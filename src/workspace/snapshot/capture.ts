import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { readInChunks } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { onDisk } from '../names.ts';
import { hasObject, storeObject } from './objects.ts';
import type { FileState } from './snapshot.ts';
import { unlessGone } from './walk.ts';

export interface Capture {
  file: string;
  stats: fs.Stats;
  ignored: boolean;
  /** This file in the workspace's last snapshot. */
  cached: FileState | undefined;
  /** This file's object id in HEAD, if that can be relied on to bring it back. */
  committedBlob: string | undefined;
  startedAt: number;
}

/** File times are coarse (2 s on FAT), so a file written this recently could change again and keep its stamp. */
const SETTLING_MS = 2000;

/** Ignored files only ever cause a warning, and include databases and model weights. */
const LARGEST_IGNORED_HASHED = 128 * 1024 * 1024;
const LARGEST_IGNORED_KEPT = 16 * 1024 * 1024;

const SHA256_ID_LENGTH = 64;
const TYPE_AND_PERMISSION_BITS = 0o177777;

type Content = Pick<FileState, 'hash' | 'size' | 'blob'>;

/** Records one file's state, and keeps a copy of its content unless HEAD or the store already has it. */
export function captureFile(capture: Capture): FileState {
  const { stats, ignored, startedAt } = capture;
  // A process can set the modification time back, but not the change time.
  const stamp = `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${stats.ino}`;

  const isWorthReading = !ignored || stats.size <= LARGEST_IGNORED_HASHED;
  const content = isWorthReading ? unlessGone(() => secureContent(capture, stamp)) : undefined;
  const { hash, size, blob } = content ?? { hash: sha256(stamp), size: stats.size };

  const state: FileState = { mode: stats.mode & TYPE_AND_PERMISSION_BITS, size, hash };
  if (blob !== undefined) state.blob = blob;
  if (content !== undefined && Math.max(stats.ctimeMs, stats.mtimeMs) < startedAt - SETTLING_MS) state.stamp = stamp;
  if (blob !== undefined && blob === capture.committedBlob) state.committed = true;
  if (ignored) state.ignored = true;
  return state;
}

function secureContent(capture: Capture, stamp: string): Content {
  const { cached, committedBlob, ignored } = capture;
  const canReuse = cached?.stamp === stamp && (committedBlob === undefined || cached.blob !== undefined);
  let content = canReuse ? cached : readContent(capture);

  const isCommitted = committedBlob !== undefined && content.blob === committedBlob;
  if (isCommitted || (ignored && content.size > LARGEST_IGNORED_KEPT) || hasObject(content)) return content;

  // The file may have changed since it was hashed, so the copy's own hash is the one that counts.
  storeObject((write) => {
    content = readContent(capture, write);
    return content.hash;
  });
  return content;
}

function readContent({ file, stats, committedBlob }: Capture, onChunk?: (chunk: Buffer) => void): Content {
  const hash = createHash('sha256');
  const blob =
    committedBlob === undefined
      ? undefined
      : createHash(committedBlob.length === SHA256_ID_LENGTH ? 'sha256' : 'sha1').update(`blob ${stats.size}\0`);
  let size = 0;

  const take = (chunk: Buffer) => {
    hash.update(chunk);
    blob?.update(chunk);
    onChunk?.(chunk);
    size += chunk.length;
  };

  if (stats.isSymbolicLink()) take(fs.readlinkSync(onDisk(file), { encoding: 'buffer' }));
  else readInChunks(onDisk(file), take);

  return { hash: hash.digest('hex'), size, ...(blob && { blob: blob.digest('hex') }) };
}
