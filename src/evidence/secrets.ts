import fs from 'node:fs';
import path from 'node:path';
import { parse as parseEnvFile } from 'dotenv';
import { unique } from '../system/collections.ts';
import { decodeText } from '../system/decode.ts';
import { orUndefined } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(?:_|\d|$)|(?:^|_)(?:PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(?:_|$)/i;
/** `AUTH_URL` and `TOKEN_HEADER` are about a secret, and are not one. */
const SETTING_NAME =
  /(?<!WEBHOOK)_(?:URL|URI|ENDPOINT|HOST|DOMAIN|PROVIDER|PREFIX|NAME|TYPE|HEADER|METHOD|MODE|FIELD|ALGORITHM)$/i;
/** A name with KEY in it that does not suggest a credential, such as `SORT_KEY`. */
const PLAIN_KEY_NAME = /^(?!.*(?:API|ACCESS|PRIVATE|SECRET|TOKEN|PASS|SIGN|CRYPT|MASTER|LICEN|SEND|AUTH)).*KEY/i;
const WORDS = /^[a-z_.-]{0,19}$/i;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const TOKEN_SHAPE = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{16,}$/i;

/** Redacting these would garble ordinary output and protect nothing. */
const NO_SECRET =
  /^(?:[\d.]+|password|postgres|changeme|localhost|undefined|disabled|required|optional|development|production)$/i;
const SHORTEST_SECRET = 8;
const LARGEST_ENV_FILE = 1024 * 1024;

/** The values to keep out of everything that is written: from variables named like a secret, and from `.env` files. */
export function collectSecrets(variables: readonly NodeJS.ProcessEnv[], envFiles: readonly string[]): string[] {
  const fromVariables = variables.flatMap((set) => secretsIn(set, isNamedAsSecret));
  const fromFiles = envFiles.flatMap((file) =>
    secretsIn(readEnvFile(file), (name, value) => isNamedAsSecret(name, value) || TOKEN_SHAPE.test(value)),
  );

  // Output is redacted line by line, so each line of a multi-line key is a secret of its own.
  const lines = [...fromVariables, ...fromFiles].flatMap((value) => value.split('\n')).map((line) => line.trim());
  return unique(lines).filter((line) => line.length >= SHORTEST_SECRET && !NO_SECRET.test(line));
}

/** Whether the value is unusual enough that it would not appear in a file by chance. */
export function isDistinctive(secret: string): boolean {
  return !WORDS.test(secret);
}

function isNamedAsSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && !SETTING_NAME.test(name) && !(PLAIN_KEY_NAME.test(name) && WORDS.test(value));
}

function secretsIn(variables: NodeJS.ProcessEnv, isSecret: (name: string, value: string) => boolean): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    const password = PASSWORD_IN_URL.exec(value)?.[1];
    const isPath = path.isAbsolute(value) && fs.existsSync(value);
    return [...(isSecret(name, value) && !isPath ? [value] : []), ...(password === undefined ? [] : [password])];
  });
}

function readEnvFile(file: string): Record<string, string> {
  const bytes = orUndefined(() => readSmallFile(file, LARGEST_ENV_FILE));
  if (bytes === undefined) return {};

  // A comment in some other encoding does not make the keys below it any less secret.
  return parseEnvFile(orUndefined(() => decodeText(bytes, file)) ?? bytes.toString('latin1'));
}
