import * as z from 'zod';
import { LONGEST_TIMEOUT_SECONDS } from '../contract/contract.ts';
import type { KeySet } from '../contract/keys.ts';
import {
  listOf,
  oneOf,
  publishedSchema,
  separatedListOf,
  text,
  toNumber,
  wholeNumber,
  workspacePath,
} from '../contract/values.ts';
import { WORKER_KINDS } from '../workers/kinds.ts';
import { defaultConfig } from './defaults.ts';
import { GUARD_KEYS, type Guards, guardsSchema } from './guards.ts';
import { type ChannelSettings, NOTIFY_KEYS, notifySchema } from './notify.ts';
import { PIPELINE_KEYS, type PipelineSettings, pipelineSchema } from './pipeline.ts';
import { folder, programArguments, shellCommands, variableNames, word } from './values.ts';

/** Plain data, with the defaults filled in. */
export interface Config {
  /** In lower case, as the names in `workers` are. */
  defaultWorker: string;
  workers: Record<string, WorkerSettings>;
  /** With forward slashes. A relative path starts at the project root. */
  contractsDir: string;
  maxAttempts: number;
  graceSeconds: number;
  idleSeconds: number | null;
  checkTimeoutSeconds: number;
  maxWaitSeconds: number;
  fallback: string[];
  /** The user's own, which add to `DEFAULT_TEST_PATTERNS`. */
  testPatterns: string[];
  protected: string[];
  ignore: string[];
  /** Holds secrets, and so is empty in JSON. */
  notify: ChannelSettings[];
  guards: Guards;
  pipeline: PipelineSettings;
  phases: {
    /** Null when it is not configured, and empty when there is to be no validation. */
    validate: string[] | null;
    reading: string[];
    commitTimeoutSeconds: number;
  };
  /** Present if changes made during runs were left out: a sentence about each file. */
  notAccepted?: string[];
}

function seconds(least: number) {
  const error = `a number of seconds from ${least} to ${LONGEST_TIMEOUT_SECONDS}`;
  return z.preprocess(toNumber, z.number({ error }).min(least, { error }).max(LONGEST_TIMEOUT_SECONDS, { error }));
}

const workerNames = separatedListOf(text("a worker's name").trim().toLowerCase());

const workerSchema = z
  .object(
    {
      kind: oneOf(WORKER_KINDS).describe("How agentctl talks to it. Default: the worker's name, if that is built in."),
      command: listOf(word).describe('The program, or a list of it and its leading arguments. Never split at spaces.'),
      args: programArguments.describe('Further arguments for the program.'),
      model: text("a model's name").nullable().describe('The model, unless the contract or a flag names one.'),
      env: z.record(z.string(), word, { error: 'an object of names and values' }).describe('Variables to set.'),
      unsetEnv: variableNames.describe('Variables to remove.'),
      fallback: workerNames.describe('The workers to turn to from this one, in place of the top-level list.'),
    },
    { error: 'an object, such as { "kind": "plain", "command": ["node", "agent.mjs"] }' },
  )
  .partial();

export type WorkerSettings = z.output<typeof workerSchema>;

const paths = listOf(workspacePath);

const phasesSchema = z
  .object(
    {
      validate: shellCommands
        .nullable()
        .describe('The commands that validate the whole project after each step. Null discovers them; [] runs none.'),
      reading: paths.describe('Files, folders or globs that every step reads, besides the usual ones.'),
      commitTimeoutSeconds: seconds(1).describe('The time limit of one commit, with its git hooks.'),
    },
    { error: 'an object, such as { "validate": ["npm test"] }' },
  )
  .partial();

/** One file, which says only what it changes. */
export const configSchema = z
  .object({
    $schema: text().describe("This schema's path or address, for editors."),
    defaultWorker: text("a worker's name").trim().toLowerCase().describe('The worker for contracts that name none.'),
    workers: z
      .record(z.string(), workerSchema, { error: 'an object with one entry for each worker' })
      .describe('Settings for built-in workers, and your own workers, by name.'),
    contractsDir: folder.describe('Where `agentctl new` puts contracts, from the project root.'),
    maxAttempts: wholeNumber(1, 100).describe('Attempts for each type of a task.'),
    graceSeconds: seconds(0).describe('The time between asking a process to stop and killing it.'),
    idleSeconds: seconds(0)
      .nullable()
      .overwrite((limit) => limit || null)
      .describe('Stops a worker that prints nothing for this long. Null or 0 turns it off.'),
    checkTimeoutSeconds: seconds(1).describe('The time limit of a check that sets none.'),
    maxWaitSeconds: wholeNumber(0, 7 * 24 * 60 * 60).describe(
      'How long a flow may wait out a usage limit or an outage, for one run.',
    ),
    fallback: workerNames.describe('The workers that a flow may turn to, in order, at a usage limit or an outage.'),
    testPatterns: paths.describe('Files, folders or globs that are tests, besides the usual conventions.'),
    protected: paths.describe('Further paths that a worker may change only if the scope names them literally.'),
    ignore: paths.describe('Paths whose changes are not judged.'),
    notify: notifySchema.describe('Where to say that a flow has ended. A ServerChan key needs no entry.'),
    guards: guardsSchema.describe("What agentctl's hooks deny a worker and a lead."),
    pipeline: pipelineSchema.describe('Settings for `agentctl pipeline`.'),
    phases: phasesSchema.describe('Settings for `agentctl phase`.'),
  })
  .partial()
  .meta({ title: 'agentctl configuration', description: 'The content of agentctl.config.json.' });

export type ConfigFile = z.output<typeof configSchema>;

const WORKER_KEYS: KeySet = {
  known: Object.keys(workerSchema.shape),
  guesses: { type: 'kind', cmd: 'command', program: 'command', arguments: 'args', environment: 'env' },
};

const PHASES_KEYS: KeySet = {
  known: Object.keys(phasesSchema.shape),
  guesses: { validation: 'validate', verify: 'validate', checks: 'validate', requiredReading: 'reading' },
};

/** One misplaced brace puts these into the section before them. */
const TOP_LEVEL: KeySet = {
  misplaced: { keys: ['protected', 'ignore', 'testPatterns'], fix: 'Move it to the top level of the file.' },
};

const SECTION_KEYS = new Map<string, KeySet>([
  ['workers', { ignoresCase: true, below: () => ({ ...WORKER_KEYS, ...TOP_LEVEL }) }],
  ['notify', NOTIFY_KEYS],
  ['guards', GUARD_KEYS],
  ['phases', PHASES_KEYS],
  ['pipeline', PIPELINE_KEYS],
]);

export const CONFIG_KEYS: KeySet = {
  known: Object.keys(configSchema.shape),
  guesses: {
    worker: 'defaultWorker',
    agents: 'workers',
    attempts: 'maxAttempts',
    maxRetries: 'maxAttempts',
    protect: 'protected',
    notification: 'notify',
    notifications: 'notify',
  },
  vital: ['protected'],
  below: (key) => ({ ...SECTION_KEYS.get(key), ...TOP_LEVEL }),
};

export function configJsonSchema(): object {
  return publishedSchema(configSchema, ({ properties = {} }) => {
    for (const [key, value] of Object.entries(defaultConfig())) {
      const property = properties[key];
      if (typeof property === 'object') property.default = value;
    }
  });
}
