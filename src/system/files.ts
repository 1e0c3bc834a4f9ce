import { isAscii } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode, machineError, messageOf } from './errors.ts';
import { newId } from './id.ts';
import { isWithin } from './paths.ts';
import { storePath } from './store.ts';

const CHUNK_BYTES = 1024 * 1024;
/** A path of this length plus one more file name still fits the limit of macOS, 1,024 bytes. */
const DEEP_PATH_BYTES = 750;

const TEMPORARY_NAME = /(^|\/)\.agentctl-[0-9a-f]{16}\.tmp$/;
/** Git adds `.lock` to the name of an index while it writes it. */
const WRITER_IN_NAME = /^\.agentctl-([0-9a-f]{8})[0-9a-f]{8}\.tmp(?:\.lock)?$/;

/** A reader sees the old content or the new, never half of it. `durable: false` skips the flush to disk. */
export function writeAtomically(file: string, content: string | Uint8Array, options: { durable?: boolean } = {}): void {
  replaceAtomically(file, (temporary) => fs.writeFileSync(temporary, content, { flush: options.durable ?? true }));
}

export function copyAtomically(source: string, destination: string): void {
  replaceAtomically(destination, (temporary) => {
    fs.copyFileSync(source, temporary, fs.constants.COPYFILE_FICLONE);
    flushToDisk(temporary);
  });
}

/** Has `fill` write a temporary file in the same folder, and then renames that to `file`. */
export function replaceAtomically(file: string, fill: (temporary: string) => void): void {
  const temporary = temporaryPathIn(path.dirname(file));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // The home's folders are too large to list on every write, and nobody commits them.
  if (!isWithin(storePath(), file)) removeAbandonedTemporaries(path.dirname(file));

  try {
    fill(temporary);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** The name holds this process's id, so that others can tell when the file has been abandoned. */
export function temporaryPathIn(folder: string): string {
  const writer = process.pid.toString(16).padStart(8, '0');
  return path.join(folder, `.agentctl-${writer}${newId().slice(0, 8)}.tmp`);
}

export function isTemporaryPath(file: string): boolean {
  return TEMPORARY_NAME.test(file);
}

/** Removes the temporary files of writers that were killed, which would otherwise end up in somebody's commit. */
export function removeAbandonedTemporaries(folder: string): void {
  try {
    for (const name of fs.readdirSync(folder)) {
      const writer = WRITER_IN_NAME.exec(name)?.[1];
      if (writer !== undefined && hasEnded(Number.parseInt(writer, 16))) fs.unlinkSync(path.join(folder, name));
    }
  } catch {
    // A failed clean-up must not stop the write that follows it.
  }
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A zombie has ended too. In a container without an init process, zombies are never reaped.
    return process.platform === 'linux' && /\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return hasErrorCode(error, 'ESRCH');
  }
}

export function flushToDisk(file: fs.PathLike): void {
  withOpenFile(file, 'r+', fs.fsyncSync);
}

export function withOpenFile<Value>(file: fs.PathLike, flags: fs.OpenMode, use: (descriptor: number) => Value): Value {
  const descriptor = fs.openSync(file, flags);
  try {
    return use(descriptor);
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
    // Decoding ASCII as latin1 is several times faster, which matters for a large manifest.
    return bytes && JSON.parse(bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8'));
  } catch (error) {
    const message = `${file} is damaged (${messageOf(error)}). It was not changed.`;
    throw machineError('HOME_DAMAGED', message, 'Restore it from a backup, or move it aside.');
  }
}

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for a file over `mostBytes`, and for anything but a regular file. Throws if there is no such file. */
export function readSmallFile(file: string, mostBytes: number): Buffer | undefined {
  const stats = fs.statSync(file);
  return stats.isFile() && stats.size <= mostBytes ? fs.readFileSync(file) : undefined;
}

/** Empty for anything but a regular file, because reading a named pipe would never end. */
export function readTextOrEmpty(file: string | Buffer): string {
  return ifPresent(() => (fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '')) ?? '';
}

let sharedBuffer: Buffer | undefined;

/** Reads a file of any size in constant memory. A chunk is valid only until `onChunk` returns. */
export function readInChunks(file: fs.PathLike, onChunk: (chunk: Buffer) => void): void {
  sharedBuffer ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const buffer = sharedBuffer;
  // Without O_NONBLOCK, a named pipe put in the file's place would block the open for good.
  withOpenFile(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0), (descriptor) => {
    const read = () => fs.readSync(descriptor, buffer);
    for (let length = read(); length > 0; length = read()) onChunk(buffer.subarray(0, length));
  });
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
