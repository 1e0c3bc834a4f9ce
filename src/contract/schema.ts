import * as z from 'zod';
import { SANDBOX_KEYS, sandboxSchema } from '../sandbox/schema.ts';
import { DEFAULT_TIMEOUT_SECONDS, LONGEST_TIMEOUT_SECONDS, ROLES, TASK_TYPES } from './contract.ts';
import { LIST_ENTRY_KEYS, listEntrySchema } from './list-entry.ts';
import { flawOfId } from './names.ts';
import { quoted } from './problems.ts';
import type { KeySet } from './read-mapping.ts';
import {
  checkedText,
  listOf,
  oneOf,
  publishedSchema,
  separatedListOf,
  testNames,
  text,
  wholeNumber,
  workspacePath,
  yesOrNo,
} from './values.ts';

const SHELL_COMMAND = 'a shell command, in single quotes if it holds ": " or starts with a bracket';

const id = checkedText('an id, such as token-expiry', flawOfId);
const seconds = wholeNumber(1, LONGEST_TIMEOUT_SECONDS);
const paths = separatedListOf(workspacePath);

/** These reach another program's command line, where a leading dash would make them options. */
const argument = (what: string) =>
  checkedText(what, (value) =>
    /^[^\s\p{Cc}-]\P{Cc}*$/u.test(value)
      ? null
      : { message: `${quoted(value)} is not ${what}`, fix: 'Write it on one line, and do not start it with "-".' },
  );

const checkFields = z.object(
  {
    command: text(SHELL_COMMAND).describe('A shell command, or a script of several lines.'),
    cwd: workspacePath.describe('The folder to run it in, from the workspace root.').optional(),
    timeout_seconds: seconds.describe('Its time limit. Default: checkTimeoutSeconds in the configuration.').optional(),
    junit: paths.describe('The JUnit reports that it writes: files or globs from the workspace root.').optional(),
    once: yesOrNo.describe('It has side effects or is very slow: run it once, after the worker.').optional(),
    holdout: text("a folder's path")
      .describe('A folder to lay over a clean checkout for this check alone. The worker is not shown the check.')
      .optional(),
  },
  { error: SHELL_COMMAND },
);

const check = z.preprocess((value) => (typeof value === 'string' ? { command: value } : value), checkFields);

const isNoSwitch = (entries: string[]) => !/^(?:true|false|yes|no)$/i.test(entries.join());

export const frontmatterSchema = z
  .looseObject({
    phase_id: id.describe("The group of tasks. Default: the first part of the file's name."),
    task_id: id.describe("The task that attempts are counted on. Default: the second part of the file's name."),
    dispatch_id: id.describe("This contract among the task's. Default: the third part of the file's name."),
    title: text().describe('Shown wherever the id is. Default: the first heading.'),
    task_type: oneOf(TASK_TYPES).describe('Where the worker runs and what it may change. Default: implementation.'),
    worker: text("a worker's name").describe('A built-in or configured worker. Default: defaultWorker.'),
    model: text("a model's name").describe("Default: the worker's configured model."),
    worker_role: oneOf(ROLES).describe('The role that the prompt describes. Default: follows the task type.'),
    workspace: text("a folder's path").describe("A relative path starts at the contract's folder."),
    worktree: yesOrNo.describe(
      'Whether the task runs in a worktree of its own. Default: worktree in the configuration.',
    ),
    sandbox: sandboxSchema.describe(
      'Whether the worker and the checks are confined. Default: as in the configuration.',
    ),
    scope: paths.describe('What may change: files, folders or globs. Default: the paths under "## In Scope".'),
    out_of_scope: paths.describe('What may not change, even in scope. Default: the paths under "## Out of Scope".'),
    verify: listOf(check).describe('The checks that agentctl runs. Default: the commands under "## Verification".'),
    timeout_seconds: seconds.describe(`The worker's time limit. Default: ${DEFAULT_TIMEOUT_SECONDS}.`),
    session_id: argument('a session id').describe("The worker's conversation to resume. Default: a fresh context."),
    session_reason: text().describe('Why the conversation is resumed.'),
    diff_base: argument('a git revision').describe(
      'For a review: the diff starts at its merge base with HEAD. Default: HEAD.',
    ),
    depends_on: separatedListOf(text("a task's id")).describe('The tasks that come first in a pipeline.'),
    task_list: listEntrySchema.describe('Written by `agentctl import`: the task to tick when the work lands.'),
    expect_red: yesOrNo.describe('Whether the new tests must fail on the old code.'),
    proof: yesOrNo.describe('False judges by the exit codes of the checks alone. Default: proof in the configuration.'),
    changes_tests: paths
      .refine(isNoSwitch, 'must list the test files, not say yes or no. For all of them, write ["**"]')
      .describe('Tests and runner files that the task is meant to change.'),
    known_failures: testNames
      .refine(isNoSwitch, 'must list the tests by name, not say yes or no')
      .describe('Tests that fail before the work, and may go on failing.'),
  })
  .partial()
  .meta({ title: 'agentctl contract', description: 'The frontmatter of a .pending.md file.' });

export type Frontmatter = z.output<typeof frontmatterSchema>;

export const USER_KEY = /^x[-_]/i;

const CHECK_KEYS: KeySet = {
  known: Object.keys(checkFields.shape),
  guesses: {
    run: 'command',
    cmd: 'command',
    dir: 'cwd',
    working_directory: 'cwd',
    timeout: 'timeout_seconds',
    held_out: 'holdout',
  },
  misplaced: {
    keys: [
      ...['scope', 'out_of_scope', 'verify', 'expect_red', 'task_type', 'depends_on', 'workspace', 'worker', 'model'],
      ...['proof', 'changes_tests', 'known_failures', 'worktree', 'sandbox'],
    ],
    fix: 'It is a key of the contract, not of a check. Start it at the beginning of its line.',
  },
  userKeys: USER_KEY,
};

const NESTED_KEYS = new Map([
  ['verify', CHECK_KEYS],
  ['sandbox', SANDBOX_KEYS],
  ['task_list', LIST_ENTRY_KEYS],
]);

export const FRONTMATTER_KEYS: KeySet = {
  known: Object.keys(frontmatterSchema.shape),
  aliases: { phase: 'phase_id', task: 'task_id', dispatch: 'dispatch_id', worker_type: 'worker' },
  guesses: {
    type: 'task_type',
    role: 'worker_role',
    agent: 'worker',
    timeout: 'timeout_seconds',
    timeout_sec: 'timeout_seconds',
    timeout_ms: 'timeout_seconds',
    timeout_minutes: 'timeout_seconds',
    in_scope: 'scope',
    allowed_paths: 'scope',
    out_scope: 'out_of_scope',
    exclude: 'out_of_scope',
    check: 'verify',
    checks: 'verify',
    verification: 'verify',
    depends: 'depends_on',
  },
  misplaced: {
    keys: ['cwd', 'junit', 'once', 'holdout'],
    fix: 'It is a key of a check. Indent it as far as that check\'s "command:".',
  },
  refusedUnderUnknown: ['out_of_scope', 'verify', 'expect_red'],
  userKeys: USER_KEY,
  below: (key) => NESTED_KEYS.get(key),
};

export function contractJsonSchema(): object {
  return publishedSchema(frontmatterSchema, (part) => {
    const { type, properties, required } = part;
    if (type !== 'object' || properties === undefined) return;

    if ('command' in properties) {
      delete part.type;
      delete part.properties;
      delete part.required;
      part.anyOf = [{ type: 'string' }, { type, properties, required }];
    }

    // An editor's YAML parser takes an id such as 01 for a number.
    for (const key of ['phase_id', 'task_id', 'dispatch_id']) {
      if (typeof properties[key] === 'object') Object.assign(properties[key], { type: ['string', 'number'] });
    }
  });
}
