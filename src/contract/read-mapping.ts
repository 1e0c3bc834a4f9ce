import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { oneLine } from '../system/text.ts';
import { type Diagnostics, quoted } from './problems.ts';

/** YAML or JSON as it was written: with its lines, and with any key that was given twice. */
export type SourceNode = { line: number } & (
  | { kind: 'mapping'; entries: SourceEntry[] }
  | { kind: 'list'; items: SourceNode[] }
  | { kind: 'scalar'; value: string | number | boolean | null; isExact?: boolean }
);

export interface SourceEntry {
  key: string;
  line: number;
  value: SourceNode;
}

export interface Settings<Values> {
  /** Every key that is valid. */
  values: Values;
  /** The keys that were given, but are missing from `values` because of a problem. */
  rejected: Set<string>;
  lineOf(...keys: PropertyKey[]): number;
}

/** Validates a mapping with a schema whose keys are all optional, and reports each problem with its line. */
export function readSettings<Values>(
  entries: SourceEntry[],
  keys: KeySet,
  schema: z.ZodType<Values>,
  diagnostics: Diagnostics,
): Settings<Values> {
  const { data, rejected, lineOf } = plainDataOf(entries, keys, diagnostics);
  // Compiling a parser costs more than it saves on the one file that a schema reads.
  const parsed = schema.safeParse(data, { reportInput: true, jitless: true });
  if (parsed.success) return { values: parsed.data, rejected, lineOf };

  for (const issue of parsed.error.issues) {
    const name = oneLine(issue.path.filter((key) => typeof key === 'string').join('.'));
    diagnostics.problem(lineOf(...issue.path), ...explain(issue, name));
    rejected.add(String(issue.path[0]));
  }

  const rest = Object.entries(data).filter(([key]) => !rejected.has(key));
  return { values: schema.parse(Object.fromEntries(rest)), rejected, lineOf };
}

/** A schema's own message says what it expects. A custom issue brings its message and fix along. */
function explain(issue: z.core.$ZodIssue, name: string): [message: string, fix: string] {
  if (issue.code === 'custom') return [`${name}: ${issue.message}.`, String(issue.params?.fix)];

  const found = issue.input === undefined ? 'is missing' : `cannot be ${oneLine(JSON.stringify(issue.input), 100)}`;
  return [`${name} ${found}.`, `Write ${issue.message}.`];
}

/** The entries under the keys that they spell, without the unknown and the repeated ones, which are reported. */
function plainDataOf(topEntries: SourceEntry[], topKeys: KeySet, diagnostics: Diagnostics) {
  const rejected = new Set<string>();
  const lines = new Map<string, number>();
  const lineOf = (...place: PropertyKey[]): number =>
    place.length === 0 ? 1 : (lines.get(place.join('\0')) ?? lineOf(...place.slice(0, -1)));

  const dataOf = (node: SourceNode, line: number, keys: KeySet, place: string[]): unknown => {
    lines.set(place.join('\0'), line);
    if (node.kind === 'scalar') return node.value;
    if (node.kind === 'mapping') return mappingOf(node.entries, keys, place);
    return node.items.map((item, index) => dataOf(item, item.line, keys, [...place, String(index)]));
  };

  const mappingOf = (entries: SourceEntry[], keys: KeySet, place: string[]): Record<string, unknown> => {
    const data = new Map<string, unknown>();
    const firsts = new Map<string, SourceEntry>();

    for (const entry of entries) {
      const key = resolveKey(entry.key, keys);
      const first = key === undefined ? undefined : firsts.get(key);

      if (key === undefined) {
        const meant = reportUnknown(entry, keys, diagnostics);
        if (meant !== undefined && place.length === 0) rejected.add(meant);
      } else if (first !== undefined) {
        const message = `${quoted(entry.key)} repeats ${quoted(first.key)} from line ${first.line}.`;
        diagnostics.problem(entry.line, message, 'Keep one of the two.');
      } else {
        firsts.set(key, entry);
        data.set(key, dataOf(entry.value, entry.line, keys.below?.(key) ?? {}, [...place, key]));
      }
    }
    return Object.fromEntries(data);
  };

  return { data: mappingOf(topEntries, topKeys, []), rejected, lineOf };
}

/** Returns the key that was probably meant, if any. */
function reportUnknown({ key, line, value }: SourceEntry, keys: KeySet, diagnostics: Diagnostics): string | undefined {
  if (keys.misplaced !== undefined && resolveKey(key, { known: keys.misplaced.keys }) !== undefined) {
    diagnostics.problem(line, `${quoted(key)} has no effect in this place.`, keys.misplaced.fix);
    return undefined;
  }

  for (const inner of value.kind === 'mapping' ? value.entries : []) {
    if (resolveKey(inner.key, { known: keys.refusedUnderUnknown ?? [] }) === undefined) continue;
    const message = `${quoted(inner.key)} has no effect under the unknown key ${quoted(key)}.`;
    diagnostics.problem(inner.line, message, 'Move it to the top level.');
  }

  const meant = suggestKey(key, keys);
  const where = `${path.basename(diagnostics.file)}:${line}`;
  const advice = keys.userKeys === undefined ? '' : ' Start your own keys with "x-".';
  if (meant !== undefined) diagnostics.problem(line, `Unknown key ${quoted(key)}.`, `Did you mean "${meant}"?`);
  else diagnostics.warn('UNKNOWN_KEY', `${where}: the unknown key ${quoted(key)} has no effect.${advice}`);
  return meant;
}

/** The keys that one mapping may hold. */
export interface KeySet {
  /** Without it, any key is taken as typed. */
  known?: readonly string[];
  /** Without `known`: any key is taken, in lower case. */
  ignoresCase?: boolean;
  /** Other accepted names, each with the key that it stands for. */
  aliases?: Readonly<Record<string, string>>;
  /** Names that people guess, each with the key that they meant. */
  guesses?: Readonly<Record<string, string>>;
  /** Keys that belong elsewhere in the file. They are refused, where any other unknown key only gets a warning. */
  misplaced?: { keys: readonly string[]; fix: string };
  /** Keys that are refused when they stand under an unknown one. */
  refusedUnderUnknown?: readonly string[];
  /** The user's own keys, taken as typed. */
  userKeys?: RegExp;
  /** The keys of the mappings below `key`. */
  below?(key: string): KeySet | undefined;
}

/** The key that `typed` spells, in snake, camel or kebab case. */
export function resolveKey(typed: string, { known, ignoresCase, aliases = {}, userKeys }: KeySet): string | undefined {
  if (known === undefined) return ignoresCase ? typed.toLowerCase() : typed;
  if (userKeys?.test(typed)) return typed;
  return spellings(known, aliases).find(([spelling]) => spelling === fold(typed))?.[1];
}

/** The key that an unknown one was probably meant to be. */
export function suggestKey(typed: string, { known = [], aliases = {}, guesses = {} }: KeySet): string | undefined {
  const folded = fold(typed);
  const guess = spellings([], guesses).find(([spelling]) => spelling === folded);
  if (guess !== undefined) return guess[1];

  return spellings(known, aliases)
    .filter(([spelling]) => isNearMiss(folded, spelling))
    .sort(([first], [second]) => distance(folded, first) - distance(folded, second))[0]?.[1];
}

/** Short words are two edits from many others (`tags`, `task`), so for them only a swap counts as a second edit. */
function isNearMiss(typed: string, spelling: string): boolean {
  if (Math.abs(typed.length - spelling.length) > 2) return false;

  const letters = (word: string) => [...word].sort().join('');
  const isLong = Math.min(typed.length, spelling.length) >= 6;
  return distance(typed, spelling) <= (isLong || letters(typed) === letters(spelling) ? 2 : 1);
}

function spellings(known: readonly string[], others: Readonly<Record<string, string>>): [string, string][] {
  const pairs = [...known.map((key) => [key, key] as const), ...Object.entries(others)];
  return pairs.map(([name, key]) => [fold(name), key]);
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}
