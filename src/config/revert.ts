import { isDeepStrictEqual } from 'node:util';

/** Lists that are one value, and cannot be mixed item by item. */
const COMMAND_LINES = ['command', 'args'];

/**
 * Takes the change from `before` to `after` out of `now`, key by key and item by item. What somebody has changed since
 * stays, so editing one setting in a file does not accept the others.
 */
export function revert(before: unknown, after: unknown, now: unknown, key = ''): unknown {
  if (isDeepStrictEqual(before, after)) return now;
  if (isDeepStrictEqual(now, after)) return before;

  if (Array.isArray(now) && (after === undefined || Array.isArray(after)) && !COMMAND_LINES.includes(key))
    return revertList(Array.isArray(before) ? before : [], after ?? [], now);
  if (isObject(now) && (after === undefined || isObject(after)))
    return revertObject(isObject(before) ? before : {}, after ?? {}, now);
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

function isObject(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
