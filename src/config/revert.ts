import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '../system/files.ts';

/** Under these keys a list is one command line, so it is reverted as a whole or not at all. */
const COMMAND_LINES = ['command', 'args'];

/**
 * Undoes the change from `before` to `after` in `now`, key by key and item by item. Later changes by somebody else
 * stay, so editing one setting in a file does not accept the others.
 */
export function revert(before: unknown, after: unknown, now: unknown, key = ''): unknown {
  if (isDeepStrictEqual(before, after)) return now;
  if (isDeepStrictEqual(now, after)) return before;

  if (Array.isArray(now) && (after === undefined || Array.isArray(after)) && !COMMAND_LINES.includes(key))
    return revertList(Array.isArray(before) ? before : [], after ?? [], now);
  if (isJsonObject(now) && (after === undefined || isJsonObject(after)))
    return revertObject(isJsonObject(before) ? before : {}, after ?? {}, now);
  return now;
}

function revertList(before: unknown[], after: unknown[], now: unknown[]): unknown[] {
  const has = (list: unknown[], item: unknown) => list.some((other) => isDeepStrictEqual(other, item));
  const kept = now.filter((item) => has(before, item) || !has(after, item));
  return [...kept, ...before.filter((item) => !has(after, item) && !has(now, item))];
}

type Table = Record<string, unknown>;

function revertObject(before: Table, after: Table, now: Table): Table {
  const entries = Object.keys({ ...before, ...now }).map((key) => [
    key,
    revert(before[key], after[key], now[key], key),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
