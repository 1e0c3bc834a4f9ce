import { distance } from 'fastest-levenshtein';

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
  vital?: readonly string[];
  /** The user's own keys, taken as typed. */
  userKeys?: RegExp;
  /** The keys of the mappings below `key`. */
  below?(key: string): KeySet | undefined;
}

/** The key that `typed` spells, in snake, camel or kebab case. */
export function resolveKey(
  typed: string,
  { known, ignoresCase, aliases = {}, userKeys: own }: KeySet,
): string | undefined {
  if (known === undefined) return ignoresCase ? typed.toLowerCase() : typed;
  if (own?.test(typed)) return typed;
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
  return [
    ...known.map((key): [string, string] => [fold(key), key]),
    ...Object.entries(others).map(([name, key]): [string, string] => [fold(name), key]),
  ];
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}
