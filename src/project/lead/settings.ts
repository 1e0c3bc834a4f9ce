import { usageError } from '../../system/errors.ts';
import { isJsonObject } from '../../system/user-json.ts';

export type Table = Record<string, unknown>;

export interface Server extends Table {
  env: Record<string, string>;
}

export const SERVER_NAME = 'agentctl';

/** Our settings go over an entry that is already there, and whatever else the user has added to it stays. */
export function mergedServer(file: string, existing: unknown, server: Server, defaults: Table = {}): Table {
  const entry = tableAt(file, SERVER_NAME, existing);
  return { ...defaults, ...entry, ...server, env: { ...tableAt(file, 'env', entry.env), ...server.env } };
}

/** A table that is absent is empty. Anything else in its place is not ours to replace. */
export function tableAt(file: string, name: string, value: unknown = {}): Table {
  if (isJsonObject(value)) return value;
  throw notUnderstood(file, `"${name}" is not a set of keys and values`);
}

export function notUnderstood(file: string, why: string) {
  return usageError(
    'FILE_UNREADABLE',
    `${file} cannot be merged into: ${why}. Nothing was changed.`,
    'Mend it, or move it aside, and repeat the command.',
  );
}
