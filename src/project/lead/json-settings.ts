import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { formatUserJson, isJsonObject, readUserJson } from '../../system/user-json.ts';
import { isOwnHook } from '../../workers/hook-settings.ts';
import type { FileEdit } from '../edits.ts';
import { mergedServer, notUnderstood, SERVER_NAME, type Server, type Table, tableAt } from './settings.ts';

export function withJsonServer(file: string, server: Server): FileEdit {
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
      if (!Array.isArray(existing)) throw notUnderstood(file, `"hooks.${event}" is not a list`);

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

function withSection(file: string, key: string, change: (section: Table) => Table): FileEdit {
  const existing = readUserJson(file);
  const settings = tableAt(file, 'the whole file', existing?.value);
  const section = change(tableAt(file, key, settings[key]));

  const isUnchanged = isDeepStrictEqual(section, settings[key]);
  return {
    path: file,
    content: isUnchanged ? fs.readFileSync(file) : formatUserJson({ ...settings, [key]: section }, existing?.style),
  };
}
