import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '../system/files.ts';

/** What a settings file says, in the form in which two versions of it are compared. */
export type FileContent<Value extends object = object> =
  /** A configuration, a list of ignore rules, or git's `core.excludesFile`, as plain JSON. */
  | { kind: 'parsed'; value: Value }
  /** A contract, which is compared as a whole. */
  | { kind: 'hashed'; hash: string }
  | { kind: 'missing' }
  | { kind: 'invalid' }
  | { kind: 'unreadable' };

/** The form in the home's records, which earlier releases wrote too. A string is a hash, `invalid` or `unreadable`. */
export function toStored(content: FileContent): unknown {
  if (content.kind === 'parsed') return content.value;
  if (content.kind === 'hashed') return content.hash;
  return content.kind === 'missing' ? null : content.kind;
}

export function fromStored(stored: unknown): FileContent {
  if (stored === 'invalid' || stored === 'unreadable') return { kind: stored };
  if (typeof stored === 'string') return { kind: 'hashed', hash: stored };
  return typeof stored === 'object' && stored !== null ? { kind: 'parsed', value: stored } : { kind: 'missing' };
}

/** What `now` would be without the change from `before` to `after`. */
export function withoutChange(before: FileContent, after: FileContent, now: FileContent): FileContent {
  if (after.kind === 'parsed' || after.kind === 'missing' || now.kind === 'missing')
    return fromStored(revert(toStored(before), toStored(after), toStored(now)));

  // There is no telling what was changed, so the change may still be in whatever was written to the file later.
  return before;
}

/** Under these keys a list is one command line, so it is reverted as a whole or not at all. */
const COMMAND_LINES = ['command', 'args'];

/**
 * Undoes the change from `before` to `after` in `now`, key by key and item by item. Later changes by somebody else
 * stay, so editing one setting in a file does not accept the others.
 */
function revert(before: unknown, after: unknown, now: unknown, key = ''): unknown {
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
  const keys = Object.keys({ ...before, ...now });
  const entries = keys.map((key) => [key, revert(before[key], after[key], now[key], key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
