import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { toFsPath } from '../system/file-names.ts';
import { readInChunks } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { hasObject, storeObject } from './objects.ts';
import { type FileState, isLink, isSameState } from './snapshot.ts';
import { type FoundFile, foundFile, isRecordable, lstatIfPresent, unlessGone } from './walk.ts';

interface CaptureRequest {
  found: FoundFile;
  /** A function, since most files are never opened. */
  absolutePath(path: string): string;
  ignored: boolean;
  /** This file in the workspace's last snapshot. */
  cached?: FileState | undefined;
  /** This file's object id in HEAD, if that can be relied on to bring it back. */
  committedBlob?: string | undefined;
  startedAt: number;
}

/** File times are coarse (2 s on FAT), so a file written this recently could change again and keep its times. */
const TIME_RESOLUTION_MS = 2000;

/** A change to an ignored file is only a warning, and such files can be huge, like databases and model weights. */
const LARGEST_IGNORED_HASHED = 128 * 1024 * 1024;
const LARGEST_IGNORED_KEPT = 16 * 1024 * 1024;

const SHA256_ID_LENGTH = 64;
const TYPE_AND_PERMISSION_BITS = 0o177777;

type Content = Pick<FileState, 'hash' | 'size' | 'blob'>;

/**
 * Records one file's state, and keeps a copy of its content unless HEAD or the store already has it. If nothing has
 * changed, it returns the cached object itself, so that the caller can compare by identity.
 */
export function captureFile(request: CaptureRequest): FileState {
  const { found, ignored, cached, committedBlob, startedAt } = request;
  const { mtimeMs, ctimeMs, ino } = found;
  const mode = found.mode & TYPE_AND_PERMISSION_BITS;

  const isWorthReading = !ignored || found.size <= LARGEST_IGNORED_HASHED;
  const content = isWorthReading ? unlessGone(() => hashAndStore(request)) : undefined;
  const { hash, size, blob } = content ?? {
    hash: sha256(`${found.size}:${mtimeMs}:${ctimeMs}:${ino}`),
    size: found.size,
  };

  const state: FileState = { mode, size, hash };
  if (blob !== undefined) state.blob = blob;
  if (content !== undefined && Math.max(ctimeMs, mtimeMs) < startedAt - TIME_RESOLUTION_MS)
    state.seen = [mtimeMs, ctimeMs, ino];
  if (blob !== undefined && blob === committedBlob) state.committed = true;
  if (ignored) state.ignored = true;
  return cached !== undefined && isSameRecord(state, cached) ? cached : state;
}

/** Stores a file from outside any snapshot, and returns its state. Null if it is neither a file nor a link. */
export function storeFile(file: string): FileState | null {
  const stats = lstatIfPresent(file);
  if (!isRecordable(stats)) return null;
  return captureFile({ found: foundFile(file, stats, null), absolutePath: () => file, ignored: false, startedAt: 0 });
}

/** A process can set the modification time back, but not the change time. */
export function isUntouched({ mode, size, mtimeMs, ctimeMs, ino }: FoundFile, cached: FileState): boolean {
  const { seen } = cached;
  const hasSameTimes = seen !== undefined && seen[0] === mtimeMs && seen[1] === ctimeMs && seen[2] === ino;
  return hasSameTimes && cached.size === size && cached.mode === (mode & TYPE_AND_PERMISSION_BITS);
}

function isSameRecord(one: FileState, other: FileState): boolean {
  const hasSameTimes = [0, 1, 2].every((index) => one.seen?.[index] === other.seen?.[index]);
  const isSameToGit = one.blob === other.blob && one.committed === other.committed && one.ignored === other.ignored;
  return isSameState(one, other) && hasSameTimes && isSameToGit;
}

function hashAndStore(request: CaptureRequest): Content {
  const { cached, committedBlob, ignored } = request;
  const canReuse =
    cached && isUntouched(request.found, cached) && (committedBlob === undefined || cached.blob !== undefined);
  let content = canReuse ? cached : readContent(request);

  const isCommitted = committedBlob !== undefined && content.blob === committedBlob;
  if (isCommitted || (ignored && content.size > LARGEST_IGNORED_KEPT) || hasObject(content)) return content;

  // The file may have changed since it was hashed, so the copy's own hash is the one that counts.
  storeObject((write) => {
    content = readContent(request, write);
    return content.hash;
  });
  return content;
}

function readContent(request: CaptureRequest, onChunk?: (chunk: Buffer) => void): Content {
  const { found, absolutePath, committedBlob } = request;
  const hash = createHash('sha256');
  const gitHash = committedBlob?.length === SHA256_ID_LENGTH ? 'sha256' : 'sha1';
  const blob = committedBlob === undefined ? undefined : createHash(gitHash).update(`blob ${found.size}\0`);
  let size = 0;

  const take = (chunk: Buffer) => {
    hash.update(chunk);
    blob?.update(chunk);
    onChunk?.(chunk);
    size += chunk.length;
  };

  if (isLink(found)) take(fs.readlinkSync(toFsPath(absolutePath(found.path)), { encoding: 'buffer' }));
  else readInChunks(toFsPath(absolutePath(found.path)), take);

  return { hash: hash.digest('hex'), size, ...(blob && { blob: blob.digest('hex') }) };
}
