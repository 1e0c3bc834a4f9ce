import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { isWebAddress, KEY_PLACEHOLDER } from '../../config/notify.ts';
import { decodeText } from '../../system/decode.ts';
import { hasErrorCode } from '../../system/errors.ts';
import { readSmallFile } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { post } from '../http.ts';
import {
  cutToBytes,
  type Notification,
  type SendFailure,
  type Transport,
  type UnusableChannel,
} from '../notification.ts';

export const KEY_VARIABLE = 'SCT_SENDKEY';
export const KEY_FILE = '~/.codex/secrets/serverchan_sendkey.txt';
const LARGEST_KEY_FILE = 4096;
const URL_VARIABLE = 'AGENTCTL_SERVERCHAN_URL';
const TITLE_CHARACTERS = 32;
const SHORT_CHARACTERS = 64;
const MESSAGE_BYTES = 32_000;

type SendKey = { value: string } | { problem: string };

const replySchema = z.object({ code: z.number(), message: z.string().catch('') });

export function serverChan(configuredUrl: string | undefined, key: SendKey | null): Transport | UnusableChannel {
  const value = key !== null && 'value' in key ? key.value : '';
  const template = configuredUrl ?? (process.env[URL_VARIABLE]?.trim() || defaultServerChanUrl(value));
  const url = template.replaceAll(KEY_PLACEHOLDER, value);

  if (value === '' && template.includes(KEY_PLACEHOLDER)) {
    const missing = `There is no ServerChan key. Set ${KEY_VARIABLE}, or save the key in ${KEY_FILE}.`;
    return { secrets: [], problem: key !== null && 'problem' in key ? key.problem : missing };
  }
  // Whoever set the variable does not want the usual address, so a mistake in it never falls back on that.
  if (!isWebAddress(url))
    return { secrets: [value], problem: `${URL_VARIABLE} is not a web address. Start it with https:// or http://.` };

  const headers = { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' };
  return {
    secrets: [url, value],
    send: (notification, options) => post({ url, headers, body: formOf(notification), failureInReply }, options),
  };
}

/** ServerChan's own address for this key, with the placeholder where the key goes. */
export function defaultServerChanUrl(key: string): string {
  const account = /^sctp(\d+)t/.exec(key)?.[1];
  if (account === undefined) return `https://sctapi.ftqq.com/${KEY_PLACEHOLDER}.send`;
  return `https://${account}.push.ft07.com/send/${KEY_PLACEHOLDER}.send`;
}

function formOf({ title, short, message }: Notification): string {
  const shownTitle = oneLine(title, TITLE_CHARACTERS);

  return new URLSearchParams({
    title: shownTitle,
    short: oneLine(short, SHORT_CHARACTERS),
    desp: cutToBytes(MESSAGE_BYTES, shownTitle === title ? message : `${title}\n\n${message}`),
  }).toString();
}

function failureInReply(status: number, body: string): SendFailure | null {
  try {
    const { code, message } = replySchema.parse(JSON.parse(body));
    return code === 0 ? null : { cause: `HTTP ${status} with code ${code}`, said: message };
  } catch {
    return { cause: `HTTP ${status} without ServerChan's code`, said: body };
  }
}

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
