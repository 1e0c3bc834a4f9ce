/* Corrects the spelling of typed paths, such as curly quotes or letter case, by what exists in the workspace. */
import fs from 'node:fs';
import path from 'node:path';
import { entriesOf } from '../shell/expand-paths.ts';
import type { Warning } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { hasWildcard, literalStart } from './glob.ts';
import { codePointOf, type Flaw, quoted } from './problems.ts';
import { pathMatcher } from './scope.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from './workspace-path.ts';

/** Respells the path lists of one file, and keeps a warning for each entry that is not read as it was typed. */
export class PathRespeller {
  readonly warnings: Warning[] = [];
  readonly #workspace: string;

  constructor(workspace: string) {
    this.#workspace = workspace;
  }

  /** `key` names the list in a warning. */
  respell(key: string, entries: readonly string[], { protects = false, exact = [] as string[] } = {}): string[] {
    const exists = (entry: string) => matchesSomething(entry, this.#workspace);
    const [listed, asWritten] = [new Set(entries), new Set(exact)];

    const respelled = entries.flatMap((entry) => {
      const readings = asWritten.has(entry) ? [entry] : likelyPathsOf(entry, exists, protects);
      // Whoever lists both spellings means both, as in a task that renames one to the other.
      if (readings.every((reading) => listed.has(reading))) return [entry];

      const message = `In ${key}, ${quotedVisibly(entry)} matches nothing as it is typed, and is read as ${readings.map(quotedVisibly).join(' and ')}. Write each path as an entry of its own, in plain characters.`;
      this.warnings.push({ code: 'PATH_RESPELLED', message });
      return readings;
    });
    return [...new Set(respelled)];
  }
}

/** Gives each path of a contract the spelling and the letter case that it has on disk, where that is beyond doubt. */
export function respellContractPaths(contract: Contract, workspace: string): Contract {
  const listings = new Map<string, string[]>();
  const namesIn = (folder: string) => {
    const names = listings.get(folder) ?? entriesOf(folder).map((entry) => entry.name);
    listings.set(folder, names);
    return names;
  };
  const spell = (entry: string) => spellAsOnDisk(entry.split('/'), workspace, namesIn).join('/');

  const paths = new PathRespeller(workspace);
  const exact = contract.exactPaths ?? [];
  const scope = paths.respell('scope', contract.scope, { exact }).map(spell);
  const outOfScope = paths.respell('out_of_scope', contract.outOfScope, { exact, protects: true }).map(spell);
  const checks = contract.checks.map((check) => ({
    ...check,
    cwd: spell(paths.respell('cwd', [check.cwd])[0] ?? check.cwd),
    junit: paths.respell('junit', check.junit),
  }));
  const changesTests = contract.changesTests && paths.respell('changes_tests', contract.changesTests).map(spell);
  const respelled = { scope, outOfScope, checks, ...(changesTests && { changesTests }) };
  return { ...contract, ...respelled, warnings: [...contract.warnings, ...paths.warnings] };
}

/** A scope that was given outside a contract, such as by a flag, ready to be written into one. */
export function respellScope(scope: readonly string[], workspace: string): string[] {
  return new PathRespeller(workspace).respell('scope', scope);
}

/** In quotes, with each invisible character shown as its code point. */
export function quotedVisibly(entry: string): string {
  return quoted(entry.replace(/\p{Cf}|[^\S ]/gu, (character) => `<${codePointOf(character)}>`));
}

/** Walks only below the entry's literal start, and stops at the first match. */
export function matchesSomething(entry: string, workspace: string): boolean {
  if (fs.existsSync(path.join(workspace, entry))) return true;

  const names = entry.split('/');
  const start = literalStart(names);
  if (start.length === names.length) return false;

  const matches = pathMatcher([entry]);
  const folders = [start.join('/')];
  for (const folder of folders) {
    for (const child of entriesOf(path.join(workspace, folder))) {
      if (child.name === '.git' || child.name === 'node_modules') continue;

      const childPath = path.posix.join(folder, child.name);
      if (matches(childPath)) return true;
      if (child.isDirectory()) folders.push(childPath);
    }
  }
  return false;
}

function spellAsOnDisk(names: string[], folder: string, namesIn: (folder: string) => string[]): string[] {
  const [name, ...rest] = names;
  if (name === undefined || hasWildcard(name)) return names;

  const fold = (text: string) => text.normalize('NFC').toLowerCase();
  const spellings = namesIn(folder).filter((other) => fold(other) === fold(name));
  const onDisk = spellings.length === 1 ? spellings[0] : spellings.find((other) => other === name);
  return onDisk === undefined ? names : [onDisk, ...spellAsOnDisk(rest, path.join(folder, onDisk), namesIn)];
}

/** Whether a file, a folder or a glob matches anything in the workspace. */
type Exists = (entry: string) => boolean;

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
function likelyPathsOf(entry: string, exists: Exists, protects: boolean): string[] {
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
