import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { decodeAsSaved } from '../system/decode.ts';
import { AgentctlError, type Notice } from '../system/errors.ts';
import { displayPath, realPath } from '../system/paths.ts';
import { readUserJson } from '../system/user-json.ts';

/** Whether the file is no JSON at all. Valid JSON that is refused, as for a repeated key, may be another tool's. */
export function isMalformed(file: string): boolean {
  try {
    readUserJson(file);
    return false;
  } catch (error) {
    if (!(error instanceof AgentctlError) || error.code !== 'JSON_INVALID') throw error;
    return !isJson(decodeAsSaved(fs.readFileSync(file), file).text);
  }
}

/** A symbolic link stays, and what it leads to is moved. */
export function setAside(file: string): Notice {
  const target = realPath(file);
  const aside = `${target}.invalid-${randomUUID().slice(0, 8)}`;
  fs.renameSync(target, aside);
  return {
    code: 'STATE_SET_ASIDE',
    message: `${displayPath(file)} was not valid JSON, and is kept as ${displayPath(aside)}.`,
  };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text.trim());
    return true;
  } catch {
    return false;
  }
}
