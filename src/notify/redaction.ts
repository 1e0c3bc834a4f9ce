import fs from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { isWebAddress } from '../config/notify.ts';
import { WorkerEdits } from '../config/worker-edits.ts';
import { Redactor } from '../evidence/redact.ts';
import { collectSecrets, isDistinctive } from '../evidence/secrets.ts';
import { orUndefined } from '../system/errors.ts';
import { channelsOf } from './channels.ts';
import { basicCredentials } from './http.ts';
import type { Channel } from './notification.ts';

interface Redactors {
  /** For the notification, in which an address's ordinary words, such as `services`, must survive. */
  text: Redactor;
  /** For what a server or a command said, which may repeat any part of an address. */
  replies: Redactor;
}

const SHORTEST_PART = 4;
const SHORTEST_TOKEN = 16;

/** Both redactors know the secrets of the environment, of the workers, of the `.env` files in `folders`, and of the channels. */
export function redactorsFor(config: Config, channels: readonly Channel[], folders: readonly string[]): Redactors {
  const variables = [process.env, ...Object.values(config.workers).map(({ env = {} }) => env)];
  const secrets = [...collectSecrets(variables, folders.flatMap(envFilesIn)), ...secretsOf(channels)];
  return { text: new Redactor(secrets), replies: new Redactor([...secrets, ...addressPartsOf(channels)]) };
}

/** The secrets of the user's and the project's channels. They are read from the files: a run's stored plan has none. */
export function channelSecretsIn(configFolders: string[]): string[] {
  // A worker may have broken the file, and its run must still be judged.
  const settingsIn = (folders: string[]) => orUndefined(() => loadConfig(folders, new WorkerEdits()).config.notify);
  return secretsOf(channelsOf([[], configFolders].flatMap((folders) => settingsIn(folders) ?? [])));
}

/** Keys, addresses, and those parts of an address that can only be a token. */
function secretsOf(channels: readonly Channel[]): string[] {
  const whole = channels.flatMap(({ secrets }) => secrets).filter((secret) => secret !== '');
  const tokens = addressPartsOf(channels).filter((part) => part.length >= SHORTEST_TOKEN && isDistinctive(part));
  return [...whole, ...tokens];
}

function addressPartsOf(channels: readonly Channel[]): string[] {
  return channels.flatMap(({ secrets }) => secrets.filter(isWebAddress).flatMap(partsOf));
}

function partsOf(url: string): string[] {
  const address = new URL(url);
  const { href, hostname, username, password, pathname, searchParams } = address;

  const parts = [href, hostname, username, password, basicCredentials(address)];
  return [...parts, ...pathname.split('/'), ...searchParams.values()]
    .flatMap((part) => [part, querystring.unescape(part)])
    .filter((part) => part.length >= SHORTEST_PART);
}

function envFilesIn(folder: string): string[] {
  const names = orUndefined(() => fs.readdirSync(folder)) ?? [];
  return names.filter((name) => /^\.env($|\.)/.test(name)).map((name) => path.join(folder, name));
}
