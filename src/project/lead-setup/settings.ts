import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { usageError } from '../../system/errors.ts';
import { isJsonObject } from '../../system/files.ts';
import { formatUserJson, readUserJson } from '../../system/user-json.ts';
import { isOwnHook } from '../../workers/hook-settings.ts';
import type { FileEdit } from '../edits.ts';

export type SettingsTable = Record<string, unknown>;

export interface McpServerEntry extends SettingsTable {
  env: Record<string, string>;
}

export const SERVER_NAME = 'agentctl';

/** Our settings go over an entry that is already there, and whatever else the user has added to it stays. */
export function mergedServer(file: string, existing: unknown, server: McpServerEntry, defaults: SettingsTable = {}) {
  const entry = tableAt(file, SERVER_NAME, existing);
  return { ...defaults, ...entry, ...server, env: { ...tableAt(file, 'env', entry.env), ...server.env } };
}

/** A table that is absent is empty. Anything else in its place is not ours to replace. */
export function tableAt(file: string, name: string, value: unknown = {}): SettingsTable {
  if (isJsonObject(value)) return value;
  throw cannotMerge(file, `"${name}" is not a set of keys and values`);
}

export function cannotMerge(file: string, why: string) {
  const hint = 'Mend it, or move it aside, and repeat the command.';
  return usageError('FILE_UNREADABLE', `${file} cannot be merged into: ${why}. Nothing was changed.`, hint);
}

export function withJsonServer(file: string, server: McpServerEntry): FileEdit {
  return withSection(file, 'mcpServers', (servers) => ({
    ...servers,
    [SERVER_NAME]: mergedServer(file, servers[SERVER_NAME], server),
  }));
}

/** Our earlier hooks are replaced, since the paths in them may have changed. Everybody else's stay. */
export function withHooks(file: string, ours: Record<string, object[]>): FileEdit {
  return withSection(file, 'hooks', (events) => {
    const merged = Object.entries(ours).map(([event, groups]) => {
      const existing = events[event] ?? [];
      if (!Array.isArray(existing)) throw cannotMerge(file, `"hooks.${event}" is not a list`);

      const isInPlace = groups.every((group) => existing.some((other) => isDeepStrictEqual(other, group)));
      return [event, isInPlace ? existing : [...existing.flatMap(withoutOwnHooks), ...groups]];
    });
    return { ...events, ...Object.fromEntries(merged) };
  });
}

function withoutOwnHooks(group: unknown): unknown[] {
  if (!isJsonObject(group) || !Array.isArray(group.hooks)) return [group];

  const hooks = group.hooks.filter((hook) => !(isJsonObject(hook) && isOwnHook(String(hook.command))));
  if (hooks.length === group.hooks.length) return [group];
  return hooks.length === 0 ? [] : [{ ...group, hooks }];
}

function withSection(file: string, key: string, change: (section: SettingsTable) => SettingsTable): FileEdit {
  const existing = readUserJson(file);
  const settings = tableAt(file, 'the whole file', existing?.value);
  const section = change(tableAt(file, key, settings[key]));

  if (isDeepStrictEqual(section, settings[key])) return { path: file, content: fs.readFileSync(file) };
  return { path: file, content: formatUserJson({ ...settings, [key]: section }, existing?.style) };
}
