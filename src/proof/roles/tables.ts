/* Parsed JSON and TOML as plain tables, read and written by key path. */
import { parse } from 'smol-toml';
import { normalizeText } from '../../system/decode.ts';
import { orUndefined } from '../../system/errors.ts';

export type Table = Record<string, unknown>;
export type KeyPath = string[];

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for text that is no JSON object. */
export function parseJsonTable(text: string): Table | undefined {
  const value: unknown = orUndefined(() => JSON.parse(normalizeText(text)));
  return isTable(value) ? value : undefined;
}

export function parseTomlTable(text: string): Table | undefined {
  return orUndefined(() => parse(normalizeText(text)));
}

export function valueAt(root: unknown, keys: KeyPath): unknown {
  return keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** Empty where there is no table. */
export function tableAt(root: unknown, keys: KeyPath): Table {
  const value = valueAt(root, keys);
  return isTable(value) ? value : {};
}

/** A copy of `base` that has what `donor` has at this path, or nothing if `donor` has nothing. */
export function withValueFrom(base: Table, donor: unknown, [key = '', ...rest]: KeyPath): Table {
  const given = valueAt(donor, [key]);
  const value = rest.length === 0 ? given : withValueFrom(tableAt(base, [key]), given, rest);
  const isLeftEmpty = given === undefined && (!isTable(value) || Object.keys(value).length === 0);
  if (!isLeftEmpty) return { ...base, [key]: value };
  return Object.fromEntries(Object.entries(base).filter(([name]) => name !== key));
}

/** Every string in a value, however deep. */
export function stringsBelow(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null || depth > 20) return [];
  return Object.values(value).flatMap((item) => stringsBelow(item, depth + 1));
}
