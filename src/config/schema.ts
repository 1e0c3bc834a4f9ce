import * as z from 'zod';
import type { KeySet } from '../contract/read-mapping.ts';
import { publishedSchema, testNames, text, wholeNumber, yesOrNo } from '../contract/values.ts';
import { SANDBOX_KEYS, sandboxSchema } from '../sandbox/schema.ts';
import { defaultConfig } from './config.ts';
import { NOTIFY_KEYS, notifySchema } from './notify.ts';
import { guardsSchema, MOST_CONCURRENCY, phasesSchema, pipelineSchema, workerSchema } from './sections.ts';
import { commitTemplate, folder, paths, seconds, shellCommands, workerName, workerNames } from './values.ts';

/** The content of one file. Every key is optional: a file holds only what differs from the defaults. */
export const configSchema = z
  .object({
    $schema: text().describe("This schema's path or address, for editors."),
    defaultWorker: workerName.describe('The worker for contracts that name none.'),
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
    proof: yesOrNo.describe('False judges work by the exit codes of its checks alone.'),
    knownFailures: testNames.describe('Tests that fail before the work, and may go on failing.'),
    verify: shellCommands.describe('The checks that `agentctl prove` runs. Default: found from the build files.'),
    worktree: yesOrNo.describe('Runs each task in a worktree of its own, unless its contract says otherwise.'),
    copy: paths.describe('Ignored files, folders or globs to copy into each worktree.'),
    setup: shellCommands.describe("Commands that prepare a worktree. Default: your project's packages are copied."),
    concurrency: wholeNumber(1, MOST_CONCURRENCY).describe('How many tasks may work in their worktrees at once.'),
    maxSpareMegabytes: wholeNumber(0, 10_000_000).describe(
      'The disk space for packages that are kept for later worktrees.',
    ),
    sandbox: sandboxSchema.describe('Confines workers and checks to their checkout. An object also turns it on.'),
    commitMessage: commitTemplate
      .nullable()
      .describe("A task's commit message, with {title}, {task} and {type}. Default: like those in the log."),
    notify: notifySchema.describe('Where to say that a flow has ended. A ServerChan key needs no entry.'),
    guards: guardsSchema.describe("What agentctl's hooks deny a worker and a lead."),
    pipeline: pipelineSchema.describe('Settings for `agentctl pipeline`.'),
    phases: phasesSchema.describe('Settings for `agentctl phase`.'),
  })
  .partial()
  .meta({ title: 'agentctl configuration', description: 'The content of agentctl.config.json.' });

export type ConfigFile = z.output<typeof configSchema>;

/** One misplaced brace puts these keys into the section before them, so they get an error of their own there. */
const TOP_LEVEL: KeySet = {
  misplaced: { keys: ['protected', 'ignore', 'testPatterns'], fix: 'Move it to the top level of the file.' },
};

const keysOf = (section: z.ZodObject, guesses = {}): KeySet => ({ known: Object.keys(section.shape), guesses });

const WORKER_GUESSES = { type: 'kind', cmd: 'command', program: 'command', arguments: 'args', environment: 'env' };
const PHASES_GUESSES = { validation: 'validate', verify: 'validate', checks: 'validate', requiredReading: 'reading' };
const PIPELINE_GUESSES = { parallel: 'concurrency', checks: 'verify', validate: 'verify', baseBranch: 'base' };

const SECTION_KEYS = new Map<string, KeySet>([
  ['workers', { ignoresCase: true, below: () => ({ ...keysOf(workerSchema, WORKER_GUESSES), ...TOP_LEVEL }) }],
  ['notify', NOTIFY_KEYS],
  ['guards', keysOf(guardsSchema)],
  ['phases', keysOf(phasesSchema, PHASES_GUESSES)],
  ['pipeline', keysOf(pipelineSchema, PIPELINE_GUESSES)],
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
  refusedUnderUnknown: ['protected'],
  below: (key) => (key === 'sandbox' ? SANDBOX_KEYS : { ...SECTION_KEYS.get(key), ...TOP_LEVEL }),
};

export function configJsonSchema(): object {
  return publishedSchema(configSchema, ({ properties = {} }) => {
    for (const [key, value] of Object.entries(defaultConfig())) {
      const property = properties[key];
      if (typeof property === 'object') property.default = value;
    }
  });
}
