import fs from 'node:fs';
import path from 'node:path';
import { decodeAsSaved, type Encoding, encodeText } from './decode.ts';
import { hasErrorCode, usageError } from './errors.ts';
import { ifPresent, replaceAtomically } from './files.ts';
import { type JsonLayout, renderJson } from './json/render.ts';
import { parseSource } from './json/source.ts';
import { displayPath, realPath } from './paths.ts';

/* The one way to edit a JSON file that belongs to a user: read it, change the value, and write it with the same style. */

/** How a file was written: everything about it that its value does not say. It does not survive serialisation. */
export interface JsonStyle extends JsonLayout {
  encoding: Encoding;
  /** What surrounds the value: a byte order mark, blank lines, the final newline. */
  before: string;
  after: string;
}

export interface UserJson {
  value: unknown;
  style: JsonStyle;
}

const LARGEST_MIB = 8;

const NEW_FILE: JsonStyle = { encoding: 'utf-8', before: '', after: '\n', newline: '\n', indent: '  ', source: null };

/** Undefined if the file is missing or blank. Throws for anything that could not be written back without loss. */
export function readUserJson(file: string): UserJson | undefined {
  const stats = statThroughLinks(file);
  if (stats === undefined) return undefined;

  if (!stats.isFile()) throw notAFile(file, 'is not a regular file');
  refuseLarge(stats.size, file);
  const bytes = ifPresent(() => fs.readFileSync(file));
  return bytes && parseUserJson(bytes, file);
}

/** `readUserJson` for bytes that are already at hand. `file` names them in errors. */
export function parseUserJson(bytes: Buffer, file: string): UserJson | undefined {
  const { text, encoding } = decodeAsSaved(bytes, file);
  if (text.trim() === '') return undefined;

  const body = text.replace(/^\uFEFF+/, '');
  const { value, source } = parseSource(body, file);
  const content = body.trim();
  const isOneLine = !/[\r\n]/.test(content) && !/^(\{\s*\}|\[\s*\])$/.test(content);

  const style: JsonStyle = {
    encoding,
    before: text.slice(0, text.length - text.trimStart().length),
    after: text.slice(text.trimEnd().length),
    newline: /\r\n|\r|\n/.exec(text)?.[0] ?? NEW_FILE.newline,
    indent: isOneLine ? '' : (/[\r\n]([ \t]+)\S/.exec(content)?.[1] ?? NEW_FILE.indent),
    source,
  };
  return { value, style };
}

/**
 * The bytes of `value`, which may be the one that was read, changed in place, or a copy. What has not changed keeps its
 * order and spelling, such as `1.0` or an id too large for a double. Keys whose value is undefined are left out.
 */
export function formatUserJson(value: unknown, style: JsonStyle = NEW_FILE): Buffer {
  return encodeText(style.before + renderJson(value, style) + style.after, style.encoding);
}

/** Atomic, through links, and with the file's permissions. Without a style, the file is read first for its own. */
export function writeUserJson(file: string, value: unknown, style = readUserJson(file)?.style): void {
  const bytes = formatUserJson(value, style);
  refuseLarge(bytes.length, file);

  const stats = statThroughLinks(file);
  // A rename would replace a read-only file without complaint.
  if (stats !== undefined) fs.accessSync(file, fs.constants.W_OK);

  replaceAtomically(targetOf(file), (temporary) => {
    fs.writeFileSync(temporary, bytes, { flush: true, mode: stats?.mode });
    if (stats !== undefined) fs.chmodSync(temporary, stats.mode);
  });
}

/** Also follows a link whose target does not exist yet. */
function targetOf(file: string): string {
  const real = realPath(file);
  const isLink = ifPresent(() => fs.lstatSync(real))?.isSymbolicLink();
  return isLink ? targetOf(path.resolve(path.dirname(real), fs.readlinkSync(real))) : real;
}

function statThroughLinks(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT')) return undefined;
    if (hasErrorCode(error, 'ELOOP')) throw notAFile(file, 'is a link that leads in a circle');
    if (hasErrorCode(error, 'ENOTDIR')) throw notAFile(file, 'cannot exist: a file has the name of one of its folders');
    throw error;
  }
}

function notAFile(file: string, reason: string) {
  const hint = 'Move what is in the way, and repeat the command.';
  return usageError('NOT_A_FILE', `${displayPath(file)} ${reason}.`, hint);
}

function refuseLarge(bytes: number, file: string): void {
  if (bytes <= LARGEST_MIB * 1024 * 1024) return;

  const message = `${displayPath(file)} comes to more than ${LARGEST_MIB} MiB, the most that agentctl reads or writes as JSON.`;
  const hint = 'The file was not changed. Move what is no longer needed out of it, and repeat the command.';
  throw usageError('JSON_TOO_LARGE', message, hint);
}
