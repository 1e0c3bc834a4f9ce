import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';

/*
 * A file name on Linux is bytes, and need not be UTF-8. Each byte above ASCII in such a name is represented by a lone
 * surrogate (U+DC80 to U+DCFF), which survives strings and JSON and turns back into the same byte.
 */
const ESCAPED_BYTE = /[\uDC80-\uDCFF]/u;
const ESCAPE_BASE = 0xdc00;
const NUL = 0;

function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();

  const decodeSegment = (segment: string) => {
    const raw = Buffer.from(segment, 'latin1');
    if (isUtf8(raw)) return raw.toString();
    return String.fromCharCode(...[...raw].map((byte) => (byte < 0x80 ? byte : ESCAPE_BASE + byte)));
  };
  return bytes.toString('latin1').split('/').map(decodeSegment).join('/');
}

export function encodeName(name: string): Buffer {
  if (!ESCAPED_BYTE.test(name)) return Buffer.from(name);

  const bytesOf = (character: string) =>
    ESCAPED_BYTE.test(character) ? Buffer.of(character.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(character);
  return Buffer.concat([...name].map(bytesOf));
}

/** What to hand to `fs` for a path that may hold escaped bytes. */
export function toFsPath(file: string): string | Buffer {
  return !file.isWellFormed() && process.platform !== 'win32' && ESCAPED_BYTE.test(file) ? encodeName(file) : file;
}

/** Like `fs.readdirSync`, and keeps the bytes of a name that is not UTF-8. */
export function readFolder(folder: string): string[] {
  const names = fs.readdirSync(toFsPath(folder));
  if (!names.some((name) => name.includes('\uFFFD'))) return names;
  return fs.readdirSync(toFsPath(folder), { encoding: 'buffer' }).map(decodeName);
}

/** The records of git's `-z` output. */
export function splitAtNul(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split('\0').slice(0, -1);

  const records: string[] = [];
  for (let start = 0, end = output.indexOf(NUL); end !== -1; start = end + 1, end = output.indexOf(NUL, start)) {
    const record = output.subarray(start, end);
    const tab = record.indexOf('\t') + 1;
    records.push(decodeName(record.subarray(0, tab)) + decodeName(record.subarray(tab)));
  }
  return records;
}

/** The folders above a relative path, nearest first. */
export function* foldersAbove(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}

/** A relative folder, each folder above it, and `.` last. */
export function nearestFirst(folder: string): string[] {
  return [...new Set([folder, ...foldersAbove(folder), '.'])];
}
