import os from 'node:os';
import path from 'node:path';
import { decodeText } from '../system/decode.ts';
import { hasErrorCode } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';

export const KEY_VARIABLE = 'SCT_SENDKEY';
export const KEY_FILE = '~/.codex/secrets/serverchan_sendkey.txt';

export type SendKey = { value: string } | { problem: string };

const LARGEST_KEY_FILE = 4096;

/** The user's ServerChan key, or null if they have none. */
export function findSendKey(): SendKey | null {
  return keyIn(process.env[KEY_VARIABLE] ?? '', KEY_VARIABLE) ?? readKeyFile();
}

function readKeyFile(): SendKey | null {
  const unreadable = { problem: `${KEY_FILE} cannot be read as a key. Save the key alone in it, as UTF-8 text.` };

  try {
    const file = path.join(os.homedir(), KEY_FILE.slice('~/'.length));
    const bytes = readSmallFile(file, LARGEST_KEY_FILE);
    return bytes === undefined ? unreadable : keyIn(decodeText(bytes, file), KEY_FILE);
  } catch (error) {
    return hasErrorCode(error, 'ENOENT', 'ENOTDIR') ? null : unreadable;
  }
}

function keyIn(text: string, source: string): SendKey | null {
  // To `trim`, a byte order mark is white space too.
  const value = text.trim();
  if (value === '') return null;
  if (/^[\w-]+$/.test(value)) return { value };
  return { problem: `${source} holds more than a ServerChan key. Leave the key alone, without quotes or a name.` };
}
