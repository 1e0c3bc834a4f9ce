import * as z from 'zod';
import { flawOfEscapedCommand } from '../contract/command-flaws.ts';
import type { Flaw } from '../contract/problems.ts';
import type { KeySet } from '../contract/read-mapping.ts';
import { listOf, reportFlaw, wholeNumber } from '../contract/values.ts';
import { isJsonObject } from '../system/files.ts';
import { flawOfWord } from './values.ts';

const CHANNEL_KINDS = ['serverchan', 'webhook', 'slack', 'ntfy', 'command'];
const LONGEST_TRY_SECONDS = 120;

/** Stands for the ServerChan key in a URL. */
export const KEY_PLACEHOLDER = '{key}';

const timeoutSeconds = wholeNumber(1, LONGEST_TRY_SECONDS)
  .describe('The time limit of each of the three tries. Default: 10.')
  .optional();

const channelSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('serverchan'),
    url: z.string().describe("In place of ServerChan's own address. {key} stands for the key.").optional(),
    timeoutSeconds,
  }),
  z.object({
    kind: z.enum(['webhook', 'slack', 'ntfy']),
    url: z.string().describe("Where to post. For ntfy, the topic's address."),
    timeoutSeconds,
  }),
  z.object({
    kind: z.literal('command'),
    command: z
      .union([z.array(z.string()), z.string()])
      .describe('A shell command, or a list of a program and its arguments.'),
    timeoutSeconds,
  }),
]);

export type ChannelSettings = z.output<typeof channelSchema>;

export const notifySchema = listOf(z.preprocess(checkChannel, channelSchema));

export const NOTIFY_KEYS: KeySet = {
  known: ['kind', 'url', 'command', 'timeoutSeconds'],
  guesses: { type: 'kind', channel: 'kind', endpoint: 'url', topic: 'url', cmd: 'command', timeout: 'timeoutSeconds' },
};

/** A run's plan stores the configuration as JSON. A channel's address is a secret, so this list turns into `[]`. */
export function emptyInJson(channels: ChannelSettings[]): ChannelSettings[] {
  return Object.defineProperty([...channels], 'toJSON', { value: () => [] });
}

export function isWebAddress(value: unknown): value is string {
  return typeof value === 'string' && /^https?:\/\/\S+$/i.test(value) && URL.canParse(value);
}

type Entry = Record<string, unknown>;

/** Reports what is wrong with a channel before the schema does, because the schema's messages would quote a secret. */
function checkChannel(value: unknown, context: z.RefinementCtx): unknown {
  if (!isJsonObject(value)) {
    const fix = 'Write a list such as [{ "kind": "slack", "url": "https://..." }].';
    reportFlaw(context, { message: 'a channel is not an object', fix });
    return value;
  }

  const entry: Entry = { ...value };
  if (typeof entry.kind === 'string') entry.kind = entry.kind.trim().toLowerCase();
  if (typeof entry.url === 'string') entry.url = entry.url.trim();

  const flaws = CHANNEL_KINDS.some((kind) => kind === entry.kind)
    ? { url: flawOfUrl(entry), command: flawOfChannelCommand(entry) }
    : { kind: flawOfKind(entry) };
  for (const [key, flaw] of Object.entries(flaws)) reportFlaw(context, flaw, [key]);
  return entry;
}

function flawOfKind({ kind }: Entry): Flaw {
  const named = typeof kind === 'string' && /^[a-z-]{1,16}$/.test(kind) ? `"${kind}"` : 'this';
  const message = kind === undefined ? 'a channel has no kind' : `${named} is not a kind of channel`;
  return { message, fix: `Write one of: ${CHANNEL_KINDS.join(', ')}.` };
}

function flawOfUrl({ kind, url }: Entry): Flaw | null {
  const fix = 'Write the whole address, starting with https:// or http://.';

  if (url === undefined)
    return kind === 'command' || kind === 'serverchan' ? null : { message: `the ${kind} channel needs a url`, fix };
  if (kind === 'command')
    return { message: 'a command channel takes no url', fix: 'Remove it, or make the kind webhook.' };
  if (!isWebAddress(url)) return { message: 'this is not a web address', fix };

  if (kind !== 'serverchan' && url.includes(KEY_PLACEHOLDER))
    return { message: `only a serverchan channel fills in ${KEY_PLACEHOLDER}`, fix };
  if (kind === 'ntfy' && new URL(url).pathname === '/')
    return { message: 'the address names no topic', fix: 'Add the topic, as in https://ntfy.sh/my-topic.' };
  return null;
}

function flawOfChannelCommand({ kind, command }: Entry): Flaw | null {
  if (kind !== 'command') {
    const fix = 'Remove it, or give it a channel of its own with the kind command.';
    return command === undefined ? null : { message: `the ${kind} channel takes no command`, fix };
  }

  const words: unknown[] = Array.isArray(command) ? command : [command];
  const isText = words.every((word) => typeof word === 'string' && !word.includes('\0'));
  if (!isText || String(words[0] ?? '').trim() === '') {
    const fix = 'Write a shell command, or a list of strings such as ["node", "notify.mjs"].';
    return { message: 'a command channel needs a command', fix };
  }
  if (typeof command === 'string') return flawOfEscapedCommand(command);
  return words.map(String).map(flawOfWord).find(Boolean) ?? null;
}
