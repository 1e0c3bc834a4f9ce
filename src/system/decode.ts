import { isUtf8 } from 'node:buffer';
import { type AgentctlError, usageError } from './errors.ts';
import { displayPath } from './paths.ts';

/** The text of a file that a person saved, as UTF-8 or UTF-16: without a byte order mark, and with LF line endings. */
export function decodeText(bytes: Buffer, file: string): string {
  return normalizeText(decodeAsSaved(bytes, file).text);
}

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Keeps the byte order mark and the line endings, so that `encodeText` gives the same bytes again. */
export function decodeAsSaved(bytes: Buffer, file: string): { text: string; encoding: Encoding } {
  const order = utf16Order(bytes);
  const text = order === null ? decodeUtf8(bytes, file) : decodeUtf16(bytes, order, file);

  if (text.includes('\0')) throw unreadable(file, 'it holds NUL characters, as binary files and UTF-32 do');
  return { text, encoding: order === null ? 'utf-8' : order === 'little' ? 'utf-16le' : 'utf-16be' };
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n');
}

function utf16Order(bytes: Buffer): 'little' | 'big' | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'little';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'big';
  if (!bytes.includes(0)) return null;

  // Without a mark, ASCII gives it away: one byte of each pair is zero, always on the same side.
  let evenZeros = 0;
  let oddZeros = 0;
  for (let index = bytes.indexOf(0); index !== -1; index = bytes.indexOf(0, index + 1)) {
    if (index % 2 === 0) evenZeros++;
    else oddZeros++;
  }

  const enough = Math.max(2, bytes.length / 20);
  if (oddZeros >= enough && oddZeros > evenZeros * 4) return 'little';
  return evenZeros >= enough && evenZeros > oddZeros * 4 ? 'big' : null;
}

function decodeUtf8(bytes: Buffer, file: string): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');

  const lines = bytes.toString('latin1').split('\n');
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
  throw unreadable(file, `line ${line} is in another encoding, such as GBK or Windows-1252`);
}

function decodeUtf16(bytes: Buffer, order: 'little' | 'big', file: string): string {
  try {
    const littleEndian = order === 'little' ? bytes : Buffer.from(bytes).swap16();
    return new TextDecoder('utf-16le', { fatal: true, ignoreBOM: true }).decode(littleEndian);
  } catch {
    throw unreadable(file, 'it starts as UTF-16, but is cut short or goes on in another encoding');
  }
}

function unreadable(file: string, reason: string): AgentctlError {
  return usageError(
    'ENCODING_UNSUPPORTED',
    `${displayPath(file)} is not UTF-8 or UTF-16 text: ${reason}.`,
    'Save the file as UTF-8 and repeat the command.',
  );
}
