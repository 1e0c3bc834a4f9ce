import parseDiff from 'parse-diff';
import { isCutPatch } from '../snapshot/patch-text.ts';
import { escapeHidden } from '../system/escapes.ts';

export interface DiffLine {
  kind: 'add' | 'del' | 'same' | 'note';
  before: number | null;
  after: number | null;
  text: string;
}

export interface DiffFile {
  path: string;
  isTest: boolean;
  /** Such as `new file`. */
  remark: string | null;
  additions: number;
  deletions: number;
  lines: DiffLine[];
}

export interface Diff {
  /** Tests come first, because they say what the rest must do. */
  files: DiffFile[];
  /** Changed, but not in the patch: ignored, protected, too large, or holding a secret. */
  notShown: string[];
  isCut: boolean;
}

const MOST_LINES = 30_000;
const LONGEST_LINE = 5000;

/** Takes the text that `escapePatch` gave. */
export function layOutDiff(patch: string, modifiedFiles: string[], isTestFile: (file: string) => boolean): Diff {
  const parsed = parseDiff(patch);
  const nameOf = workspaceNames(modifiedFiles);
  const all = parsed.map((file) => {
    const path = nameOf((file.deleted ? file.from : file.to) ?? '');
    return describeFile(file, path, isTestFile(path));
  });
  all.sort((one, other) => Number(other.isTest) - Number(one.isTest));

  let room = MOST_LINES;
  const files = all.map((file) => {
    const lines = file.lines.slice(0, Math.max(0, room));
    room -= file.lines.length;
    return { ...file, lines };
  });

  const shown = new Set(parsed.flatMap(({ from = '', to = '' }) => [nameOf(from), nameOf(to)]));
  const isCut = room < 0 || isCutPatch(patch);
  return { files, notShown: modifiedFiles.filter((file) => !shown.has(file)).map(escapeHidden), isCut };
}

function describeFile(file: parseDiff.File, path: string, isTest: boolean): DiffFile {
  const { additions, deletions, chunks } = file;
  const lines = chunks.flatMap(({ content, changes }) => [note(content), ...changes.map(describeLine)]);
  return { path: escapeHidden(path), isTest, remark: describeChange(file), additions, deletions, lines };
}

function describeChange({ from, to, oldMode, newMode, ...file }: parseDiff.File): string | null {
  if (file.new) return 'new file';
  if (file.deleted) return 'deleted';
  if (from !== to) return `was ${escapeHidden(unescaped(from ?? ''))}`;
  return oldMode === newMode ? null : `mode ${oldMode} to ${newMode}`;
}

function describeLine(change: parseDiff.Change): DiffLine {
  if (change.content.startsWith('\\')) return note(change.content.slice(2));

  const whole = change.content.slice(1).replace(/\r$/, '');
  const rest = whole.length > LONGEST_LINE ? ` … and ${whole.length - LONGEST_LINE} more characters` : '';
  const text = whole.slice(0, LONGEST_LINE) + rest;

  if (change.type === 'normal') return { kind: 'same', before: change.ln1, after: change.ln2, text };
  return change.type === 'add'
    ? { kind: 'add', before: null, after: change.ln, text }
    : { kind: 'del', before: change.ln, after: null, text };
}

function note(text: string): DiffLine {
  return { kind: 'note', before: null, after: null, text };
}

/** Turns a name in the patch, which starts at the repository's root, into the run's name for it, which starts at the workspace. */
function workspaceNames(modifiedFiles: string[]): (name: string) => string {
  const known = new Map(modifiedFiles.map((file) => [escapeHidden(file), file]));

  return (name) => {
    const parts = escapeHidden(unescaped(name)).split('/');
    const tails = parts.map((_, index) => parts.slice(index).join('/'));
    return tails.map((tail) => known.get(tail)).find(Boolean) ?? parts.join('/');
  };
}

/** git writes an unusual name as C does a string, with each byte beyond ASCII in octal. */
function unescaped(name: string): string {
  const letters: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

  return name.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    if (octal === undefined) return letters[letter] ?? letter;
    const bytes = octal.match(/[0-7]{3}/g) ?? [];
    return Buffer.from(bytes.map((digits) => Number.parseInt(digits, 8))).toString();
  });
}
