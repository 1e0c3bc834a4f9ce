import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { messageOf, orUndefined } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import type { FileEdit } from '../edits.ts';
import {
  cannotMerge,
  type McpServerEntry,
  mergedServer,
  SERVER_NAME,
  type SettingsTable,
  tableAt,
} from './settings.ts';

const HEADER = /^\s*\[\[?[^\],]+\]\]?\s*(?:#.*)?$/;
const OWN_HEADER = new RegExp(`^\\s*\\[\\s*mcp_servers\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);

/**
 * Only our own table is rewritten, so the rest keeps its comments and layout. The new text is parsed again, and refused
 * unless it holds exactly the old settings plus ours. What the user has set wins over `defaults`.
 */
export function withTomlServer(file: string, server: McpServerEntry, defaults: SettingsTable): FileEdit {
  const content = ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
  if (!isUtf8(content) || content.includes(0)) throw cannotMerge(file, 'it is not UTF-8');

  const text = content.toString();
  const settings = parsed(file, text);
  const servers = tableAt(file, 'mcp_servers', settings.mcp_servers);
  const entry = mergedServer(file, servers[SERVER_NAME], server, defaults);
  if (isDeepStrictEqual(entry, servers[SERVER_NAME])) return { path: file, content };

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const table = stringify({ mcp_servers: { [SERVER_NAME]: entry } }).trim();
  const parts = [withoutOwnTable(text).trimEnd(), table.replaceAll('\n', newline)];
  const merged = parts.filter((part) => part !== '').join(newline + newline) + newline;

  const reparsed = orUndefined(() => parsed(file, merged));
  if (!isDeepStrictEqual(reparsed, { ...settings, mcp_servers: { ...servers, [SERVER_NAME]: entry } })) {
    throw cannotMerge(file, `its servers are not written as [mcp_servers.<name>] tables`);
  }
  return { path: file, content: Buffer.from(merged) };
}

function withoutOwnTable(text: string): string {
  let isInOwn = false;
  const kept = text.split(/(?<=\n)/).filter((line) => {
    if (HEADER.test(line.trimEnd())) isInOwn = OWN_HEADER.test(line);
    return !isInOwn || line.trimStart().startsWith('#');
  });
  return kept.join('');
}

function parsed(file: string, text: string): SettingsTable {
  try {
    // The clone gives every table an ordinary prototype, so that it compares with ours.
    return structuredClone(parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    throw cannotMerge(file, oneLine(messageOf(error)));
  }
}
