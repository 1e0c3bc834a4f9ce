import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { escapeByte, escapeHidden } from '../system/escapes.ts';
import { firstBytes } from '../system/text.ts';

/* No pattern here has the `m` flag, with which a carriage return in a worker's code would start a line of the patch. */

const BINARY_CONTENT = /(?<=\n)GIT binary patch\n(?:(?!diff --git )[^\n]*\n)*/g;
const BINARY_NOTE = /\n(\[binary content\]|Binary files [^\n]* differ)\n/;
const BYTE_ORDER_MARK = '\uFEFF';
const NEXT_FILE = /(?<=\n)(?=diff --git )/;
/** How much of a patch the command line, MCP and the board show. */
export const LARGEST_SHOWN_PATCH_BYTES = 8 * 1024 * 1024;
const LARGEST_SEARCHED_BYTES = 32 * 1024 * 1024;

/** A patch file as text, of at most about `limit` bytes and without binary content. To show it, use `escapePatch`. */
export function readablePatchFile(file: string, limit: number): string {
  const { bytes, unread } = readLines(file, limit);
  const text = decode(bytes).replace(BINARY_CONTENT, '[binary content]\n');
  return unread > 0 ? text + cutNote(unread) : text;
}

const cutNote = (bytes: number) => `[${bytes} more bytes not shown]\n`;

export const isCutPatch = (patch: string): boolean => /(^|\n)\[\d+ more (bytes|files) not shown\]\n/.test(patch);
export const hasBinaryFile = (patch: string): boolean => BINARY_NOTE.test(patch);

/**
 * Shows each binary file of `patch` that is really text, as long as that stays within `limit`. `textFile` holds the same patch as
 * `git diff --text` gave it.
 */
export function withTextFrom(textFile: string, patch: string, limit: number): string {
  const { bytes, unread } = readLines(textFile, LARGEST_SEARCHED_BYTES);
  const sections = bytes.toString('latin1').split(NEXT_FILE);
  const whole = (unread > 0 ? sections.slice(0, -1) : sections).map((section) => Buffer.from(section, 'latin1'));
  const headerOf = (section: string) => section.split('\nindex ', 1)[0];
  const readable = whole.filter(isText).map(String);
  const texts = new Map(readable.map((text) => [headerOf(text), text]));

  let room = limit - Buffer.byteLength(patch);
  const show = (section: string) => {
    const text = hasBinaryFile(section) ? texts.get(headerOf(section)) : undefined;
    if (text === undefined || Buffer.byteLength(text) > room) return section;

    room -= Buffer.byteLength(text);
    return text;
  };
  return patch.split(NEXT_FILE).map(show).join('');
}

/** Text is UTF-8 in which at most a third of the bytes are NUL. In UTF-16, half of them are. */
function isText(section: Buffer): boolean {
  if (!isUtf8(section)) return false;

  const hunks = section.subarray(section.indexOf('\n@@ ')).toString();
  const code = hunks.match(/(?<=\n[ +-])[^\n]*/g)?.join('') ?? '';
  return code.replaceAll('\0', '').length * 3 >= code.length * 2;
}

/** The whole lines among a file's first `limit` bytes. */
function readLines(file: string, limit: number): { bytes: Buffer; unread: number } {
  const { size } = fs.statSync(file);
  const start = Buffer.alloc(Math.min(size, limit));
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, start);
  } finally {
    fs.closeSync(descriptor);
  }

  const bytes = start.subarray(0, start.lastIndexOf('\n') + 1);
  return { bytes, unread: size - bytes.length };
}

/** `toString` alone would give the same U+FFFD for every byte that is not UTF-8. */
function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();

  const characterOrByte = /[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[\x80-\xFF]/g;
  return bytes.toString('latin1').replace(characterOrByte, (match) => {
    const sequence = Buffer.from(match, 'latin1');
    return isUtf8(sequence) ? sequence.toString() : [...sequence].map(escapeByte).join('');
  });
}

/**
 * A patch for a person or a reviewing agent, with its hidden characters as escapes. Redact it first: an escape inside a
 * secret would keep it from being found. If the escapes take it past `limit` bytes, it is cut.
 */
export function escapePatch(patch: string, limit = Number.POSITIVE_INFINITY): string {
  const escaped = patch.split(NEXT_FILE).map(escapeFile).join('');
  if (escaped === patch || Buffer.byteLength(escaped) <= limit) return escaped;

  const start = escaped.slice(0, firstBytes(escaped, limit).lastIndexOf('\n') + 1);
  return start + cutNote(Buffer.byteLength(escaped) - Buffer.byteLength(start));
}

/** CRLF line endings and a byte order mark are how a file is saved. They are escaped only where they differ within its diff. */
function escapeFile(patch: string): string {
  const lines = patch.split('\n');
  const hunk = lines.findIndex((line) => line.startsWith('@@ '));
  const isCode = (line: string, index: number) => hunk !== -1 && index > hunk && /^[ +-]/.test(line);
  const hasEnding = (line: string, index: number) => isCode(line, index) && !lines[index + 1]?.startsWith('\\');

  const isCrlf = lines.filter(hasEnding).every((line) => line.endsWith('\r'));
  const firstLines = /^@@ -[01]\b\S* \+[01]\b/.test(lines[hunk] ?? '')
    ? [/^[ -]/, /^[ +]/].map((side) => lines.findIndex((line, index) => isCode(line, index) && side.test(line)))
    : [];
  const hasMark = firstLines.every((index) => index === -1 || lines[index]?.[1] === BYTE_ORDER_MARK);

  return lines
    .map((line, index) => {
      const start = hasMark && firstLines.includes(index) ? 2 : 0;
      const end = isCrlf && hasEnding(line, index) ? -1 : line.length;
      return line.slice(0, start) + escapeHidden(line.slice(start, end)) + line.slice(end);
    })
    .join('\n');
}
