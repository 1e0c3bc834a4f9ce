/* What a path may have been meant as, when it was pasted from a document or typed as a sentence. */
import type { Flaw } from './problems.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from './workspace-path.ts';

/** Whether a file, a folder or a glob matches anything in the workspace. */
export type Exists = (entry: string) => boolean;

const UNUSUAL = /[^\p{L}\p{M}\p{N}_./*?@+{}[\]-]|[\uFF01-\uFF5E]|^-|\.\.\.|[^./]\.$/u;
const INVISIBLE = /[\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060\u2066-\u2069\uFEFF]|(?<=^|[ -~])[\u200C\u200D]/g;
const QUOTE = '["\'`“”„‘’‚«»‹›「」『』＂＇]';
const IN_QUOTES = new RegExp(`^${QUOTE}{1,3}\\s*((?:(?!${QUOTE}\\s*[,;，；、\\s]).)+?)\\s*${QUOTE}{1,3}$`);
const BEFORE_PATH = new RegExp(`^(?:[-–—•·]\\s*|[*+]\\s+|\\d+[.)]\\s+|${QUOTE}|[[［【])+`);
const AFTER_PATH = new RegExp(`(?:${QUOTE}|[,;.、\\]】])+$`);
/** As in `src/a.ts (generated)`, `src/ - all of it` and `src/a.ts:12`. */
const REMARK = /(?<=\.\w{1,10}|[*/])(?:\s+(?:\([^/]*\)|[-#] .*)|:\d+)$|(?<=\.\w{1,10})(?:\([^/]*\)|#.*)$/;
const SEPARATED = /(?:\{[^{}]*\}|[^\s,;，；、|])+/g;

/** Whether it holds more than the letters and signs of an ordinary path or glob. */
export function isUnusualPath(entry: string): boolean {
  return UNUSUAL.test(entry.replace(/\{[^{}]*\}/g, (choices) => choices.replaceAll(',', '')));
}

/**
 * The paths that `entry` stands for. A name that exists as it was typed is always itself. If no spelling exists, an entry
 * that `protects` files, as in `out_of_scope`, stands for every likely spelling.
 */
export function likelyPathsOf(entry: string, exists: Exists, protects: boolean): string[] {
  const names = entry.split('/');
  const unusualStart = names.slice(0, names.findLastIndex(isUnusualPath) + 1).join('/');
  if (!isUnusualPath(entry) || exists(unusualStart || entry)) return [entry];

  const isPresent = (path: string) => flawOfWorkspacePath(path) === null && exists(normalizeWorkspacePath(path));
  const whole = spellingOf(entry, isPresent);
  const parts = partsOf(entry).map((part) => spellingOf(part, isPresent));

  const choose = () => {
    if (parts.length > 1 && parts.every(isPresent)) return parts;
    if (isPresent(whole)) return [whole];
    if (parts.length > 1 && isList(entry, parts, isPresent)) return [whole, ...parts];
    return protects ? [whole, inAscii(whole).replace(/^[-•]\s*|[,;]$/g, '')] : [whole];
  };

  const valid = choose().filter((path) => flawOfWorkspacePath(path) === null);
  return valid.length > 0 ? [...new Set(valid.map(normalizeWorkspacePath))] : [entry];
}

/** What is wrong with a path once its curly quotes or backticks are taken off, such as being absolute. */
export function flawOfQuotedPath(entry: string): Flaw | null {
  const bare = withoutQuotes(entry);
  return bare === entry ? null : flawOfWorkspacePath(bare);
}

/** Also without the characters that cannot be seen. */
export function withoutQuotes(entry: string): string {
  const visible = entry.replace(INVISIBLE, '').trim();
  return IN_QUOTES.exec(visible)?.[1] ?? visible;
}

/** The least changed spelling that exists, or whose folder does. */
function spellingOf(typed: string, isPresent: Exists): string {
  const bare = withoutQuotes(typed);
  const ascii = inAscii(bare);
  const trimmed = ascii.replace(BEFORE_PATH, '').replace(REMARK, '').replace(AFTER_PATH, '');

  const found = [bare, ascii, trimmed].find((path) => path !== '.' && isPresent(path));
  return found ?? (parentOf(ascii) !== parentOf(bare) && isPresent(parentOf(ascii)) ? ascii : bare);
}

/** The paths of an entry that is really a list. None for a glob such as `* copy.txt`, whose first part alone would match everything. */
function partsOf(entry: string): string[] {
  const parts = (withoutQuotes(entry).match(SEPARATED) ?? []).filter((part) => !/^(and|-)$/.test(part));
  return parts.some((part) => /^[*/.]+$/.test(part)) ? [] : parts;
}

function inAscii(path: string): string {
  return path
    .replace(/[\uFF01-\uFF5E…]|\s/g, (character) => character.normalize('NFKC'))
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u2044\u2215]/g, '/')
    .replace(/[∗✱]/g, '*')
    .replace(/[‘’]/g, "'")
    .replaceAll('。', '.')
    .replace(/(?<=\/)\.\.\.(?=\/|$)/g, '**')
    .replace(/\{[^{}]*\}/g, (choices) => choices.replace(/, +/g, ','));
}

/** Whether these are several paths, though not all exist yet. `docs/my notes.md` and `Hello, world.md` are one. */
function isList(entry: string, parts: string[], isPresent: Exists): boolean {
  const isEvident = (part: string) => isPresent(part) || /\*|\/$|\.[a-z]\w*$/i.test(part);
  const [earlier, last = ''] = [parts.slice(0, -1), parts.at(-1)];

  const hasCommas = entry.split(/[,;，；、]/).length >= parts.length;
  if (hasCommas) return earlier.every(isEvident) || !isEvident(last) || isPresent(last);
  return earlier.every(isEvident) && (/[*/]/.test(last) || (isEvident(last) && parts.some(isPresent)));
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
