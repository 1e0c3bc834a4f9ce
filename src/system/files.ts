import { isAscii } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode, machineError, messageOf } from './errors.ts';
import { isWithin } from './paths.ts';
import { storePath } from './store.ts';
import { sweepTemporaries, temporaryPathIn } from './temporary.ts';

export { isTemporaryPath, temporaryPathIn } from './temporary.ts';

const CHUNK_BYTES = 1024 * 1024;
/** With one more name, such a path is still within the limit of macOS, 1,024 bytes. */
const DEEP_PATH_BYTES = 750;

/** A reader sees the old content or the new, never a part. */
export function writeAtomically(file: string, content: string | Uint8Array, options: { durable?: boolean } = {}): void {
  replaceAtomically(file, (temporary) => fs.writeFileSync(temporary, content, { flush: options.durable ?? true }));
}

export function copyAtomically(source: string, destination: string): void {
  replaceAtomically(destination, (temporary) => {
    fs.copyFileSync(source, temporary, fs.constants.COPYFILE_FICLONE);
    flush(temporary);
  });
}

/** Lets `fill` create a neighbour of `file`, which then takes its place. */
export function replaceAtomically(file: string, fill: (temporary: string) => void): void {
  const temporary = temporaryPathIn(path.dirname(file));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // The home's folders are too large to list on every write, and nobody commits them.
  if (!isWithin(storePath(), file)) sweepTemporaries(path.dirname(file));

  try {
    fill(temporary);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export function flush(file: fs.PathLike): void {
  const descriptor = fs.openSync(file, 'r+');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The value of `read`, or undefined when the file that it needs is not there. */
export function ifPresent<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw error;
  }
}

/** For files that agentctl wrote itself, in its home. Input from anyone else goes through a schema. */
export function readOwnJson<Value>(file: string): Value | undefined {
  const bytes = ifPresent(() => fs.readFileSync(file));
  try {
    // Several times faster for a large manifest.
    return bytes && JSON.parse(bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8'));
  } catch (error) {
    throw machineError(
      'HOME_DAMAGED',
      `${file} is damaged (${messageOf(error)}). It was not changed.`,
      'Restore it from a backup, or move it aside.',
    );
  }
}

/** The text of a regular file, else nothing: reading a named pipe would never end. */
export function textOf(file: string | Buffer): string {
  return ifPresent(() => (fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '')) ?? '';
}

let sharedBuffer: Buffer | undefined;

/** Reads a file of any size in flat memory. A chunk is valid only until `onChunk` returns. */
export function readInChunks(file: fs.PathLike, onChunk: (chunk: Buffer) => void): void {
  sharedBuffer ??= Buffer.allocUnsafe(CHUNK_BYTES);
  // Without O_NONBLOCK, a named pipe put in the file's place would block the open for good.
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0));
  try {
    for (;;) {
      const length = fs.readSync(descriptor, sharedBuffer);
      if (length === 0) return;
      onChunk(sharedBuffer.subarray(0, length));
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export function removeTree(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Tools such as Go leave read-only folders behind, and a worker may nest folders too deep for the system to name.
    makeRemovable(folder, folder);
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Makes every folder writable, and moves the deep ones up into `root`. */
function makeRemovable(folder: string, root: string): void {
  fs.chmodSync(folder, 0o700);
  const isDeep = Buffer.byteLength(folder) > DEEP_PATH_BYTES && folder !== root;
  const place = isDeep ? temporaryPathIn(root) : folder;
  if (isDeep) fs.renameSync(folder, place);

  for (const entry of fs.readdirSync(place, { withFileTypes: true })) {
    if (entry.isDirectory()) makeRemovable(path.join(place, entry.name), root);
  }
}
