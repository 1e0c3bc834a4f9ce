import { isUtf8 } from 'node:buffer';
import { type AgentctlError, orUndefined, usageError } from './errors.ts';
import { displayPath } from './paths.ts';

/** The text of a file that a person saved, as UTF-8 or UTF-16: without a byte order mark, and with LF line endings. */
export function decodeText(bytes: Buffer, file: string): string {
  return normalizeText(decodeAsSaved(bytes, file).text);
}

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Keeps the byte order mark and the line endings, so that `encodeText` gives the same bytes again. */
export function decodeAsSaved(bytes: Buffer, file: string): { text: string; encoding: Encoding } {
  const encoding = encodingOf(bytes);
  const text = orUndefined(() => new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes));
  if (text === undefined) throw unreadable(file, whyUndecodable(bytes, encoding));
  if (text.includes('\0')) throw unreadable(file, 'it holds NUL characters, as binary files and UTF-32 do');
  return { text, encoding };
}

function whyUndecodable(bytes: Buffer, encoding: Encoding): string {
  if (encoding !== 'utf-8') return 'it starts as UTF-16, but is cut short or goes on in another encoding';

  const lines = bytes.toString('latin1').split('\n');
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
  return `line ${line} is in another encoding, such as GBK or Windows-1252`;
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n');
}

/**
 * Libraries go by the byte order mark alone, and misread UTF-16 that has none. Its ASCII characters give it away: one
 * of their two bytes is zero, always on the same side.
 */
function encodingOf(bytes: Buffer): Encoding {
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'fffe' || mark === 'feff') return mark === 'fffe' ? 'utf-16le' : 'utf-16be';

  let [even, odd] = [0, 0];
  for (let index = bytes.indexOf(0); index !== -1; index = bytes.indexOf(0, index + 1)) {
    if (index % 2 === 0) even++;
    else odd++;
  }
  const [more, fewer] = [Math.max(even, odd), Math.min(even, odd)];
  if (more < Math.max(2, bytes.length / 20) || more <= fewer * 4) return 'utf-8';
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function unreadable(file: string, reason: string): AgentctlError {
  const message = `${displayPath(file)} is not UTF-8 or UTF-16 text: ${reason}.`;
  return usageError('ENCODING_UNSUPPORTED', message, 'Save the file as UTF-8 and repeat the command.');
}
