import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { messageOf, orUndefined, usageError } from '../../system/errors.ts';
import { ifPresent, isJsonObject } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { formatUserJson, readUserJson } from '../../system/user-json.ts';
import { isOwnHook } from '../../workers/hook-settings.ts';
import type { FileEdit } from '../edits.ts';

type SettingsTable = Record<string, unknown>;

interface McpServerEntry extends SettingsTable {
  env: Record<string, string>;
}

const SERVER_NAME = 'agentctl';

/** Our settings go over an entry that is already there, and whatever else the user has added to it stays. */
function mergedServer(file: string, existing: unknown, server: McpServerEntry, defaults: SettingsTable = {}) {
  const entry = tableAt(file, SERVER_NAME, existing);
  return { ...defaults, ...entry, ...server, env: { ...tableAt(file, 'env', entry.env), ...server.env } };
}

/** A table that is absent is empty. Anything else in its place is not ours to replace. */
function tableAt(file: string, name: string, value: unknown = {}): SettingsTable {
  if (isJsonObject(value)) return value;
  throw cannotMerge(file, `"${name}" is not a set of keys and values`);
}

function cannotMerge(file: string, why: string) {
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

const TOML_HEADER = /^\s*\[\[?[^\],]+\]\]?\s*(?:#.*)?$/;
const OWN_HEADER = new RegExp(`^\\s*\\[\\s*mcp_servers\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);

/**
 * Only our own table is rewritten, so the rest keeps its comments and layout. The new text is parsed again, and refused
 * unless it holds exactly the old settings plus ours. What the user has set wins over `defaults`.
 */
export function withTomlServer(file: string, server: McpServerEntry, defaults: SettingsTable): FileEdit {
  const content = ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
  if (!isUtf8(content) || content.includes(0)) throw cannotMerge(file, 'it is not UTF-8');

  const text = content.toString();
  const settings = parseToml(file, text);
  const servers = tableAt(file, 'mcp_servers', settings.mcp_servers);
  const entry = mergedServer(file, servers[SERVER_NAME], server, defaults);
  if (isDeepStrictEqual(entry, servers[SERVER_NAME])) return { path: file, content };

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const table = stringify({ mcp_servers: { [SERVER_NAME]: entry } }).trim();
  const parts = [withoutOwnTable(text).trimEnd(), table.replaceAll('\n', newline)];
  const merged = parts.filter((part) => part !== '').join(newline + newline) + newline;

  const reparsed = orUndefined(() => parseToml(file, merged));
  if (!isDeepStrictEqual(reparsed, { ...settings, mcp_servers: { ...servers, [SERVER_NAME]: entry } })) {
    throw cannotMerge(file, `its servers are not written as [mcp_servers.<name>] tables`);
  }
  return { path: file, content: Buffer.from(merged) };
}

function withoutOwnTable(text: string): string {
  let isInOwn = false;
  const kept = text.split(/(?<=\n)/).filter((line) => {
    if (TOML_HEADER.test(line.trimEnd())) isInOwn = OWN_HEADER.test(line);
    return !isInOwn || line.trimStart().startsWith('#');
  });
  return kept.join('');
}

function parseToml(file: string, text: string): SettingsTable {
  try {
    // The clone gives every table an ordinary prototype, so that it compares with ours.
    return structuredClone(parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    throw cannotMerge(file, oneLine(messageOf(error)));
  }
}
