import * as z from 'zod';
import { LONGEST_TIMEOUT_SECONDS } from '../contract/contract.ts';
import { listOf, oneOf, text, wholeNumber, yesOrNo } from '../contract/values.ts';
import { WORKER_KINDS } from '../workers/kinds.ts';
import { LANGUAGES, usualLanguageName } from './languages.ts';
import {
  paths,
  programArguments,
  seconds,
  shellCommands,
  variableNames,
  word,
  workerName,
  workerNames,
} from './values.ts';

/** A section of the configuration. Every key is optional, and `example` is shown when it is not an object. */
function section<Shape extends z.ZodRawShape>(example: string, shape: Shape) {
  return z.object(shape, { error: `an object, such as ${example}` }).partial();
}

export const workerSchema = section('{ "kind": "plain", "command": ["node", "agent.mjs"] }', {
  kind: oneOf(WORKER_KINDS).describe("How agentctl talks to it. Default: the worker's name, if that is built in."),
  command: listOf(word).describe('The program, or a list of it and its leading arguments. Never split at spaces.'),
  args: programArguments.describe('Further arguments for the program.'),
  model: text("a model's name").nullable().describe('The model, unless the contract or a flag names one.'),
  env: z.record(z.string(), word, { error: 'an object of names and values' }).describe('Variables to set.'),
  unsetEnv: variableNames.describe('Variables to remove.'),
  fallback: workerNames.describe('The workers to turn to from this one, in place of the top-level list.'),
});

export type WorkerSettings = z.output<typeof workerSchema>;

/** claude gives up once its answer has been refused five times. */
const MOST_STOP_RETRIES = 4;

const languages = listOf(z.preprocess(usualLanguageName, oneOf(LANGUAGES)));

export const guardsSchema = section('{ "worker": true }', {
  worker: yesOrNo.describe("Activates agentctl's hooks in every run's worker."),
  lead: yesOrNo.describe("Holds a lead that has agentctl's hooks to the lead's rules while a task is open."),
  relatedTests: z
    .union([z.null(), yesOrNo, languages], { error: `true, false, or a list of: ${LANGUAGES.join(', ')}` })
    .describe('Denies a worker an edit to production code that has no test file named after it.'),
  stopRetries: wholeNumber(0, MOST_STOP_RETRIES).describe('How often failing checks may send a worker back.'),
});

export type GuardSettings = Required<z.output<typeof guardsSchema>>;

export const phasesSchema = section('{ "validate": ["npm test"] }', {
  validate: shellCommands
    .nullable()
    .describe('The commands that validate the whole project after each step. Null discovers them; [] runs none.'),
  reading: paths.describe('Files, folders or globs that every step reads, besides the usual ones.'),
  commitTimeoutSeconds: seconds(1).describe('The time limit of one commit, with its git hooks.'),
});

export type PhasesSettings = Required<z.output<typeof phasesSchema>>;

export const MOST_CONCURRENCY = 64;

const agent = workerName.refine((name) => name !== 'none', { error: 'the name of an agent, which none is not' });

export const pipelineSchema = section('{ "concurrency": 4 }', {
  concurrency: wholeNumber(0, MOST_CONCURRENCY).describe('How many tasks may be active at once.'),
  copy: paths.describe('Untracked files, folders or globs to copy into each worktree. Default: the top-level `copy`.'),
  setup: shellCommands.describe('Commands that prepare a worktree. Default: the top-level `setup`.'),
  verify: shellCommands.describe("The whole project's checks for a combined tree, in place of every merged task's."),
  qa: z
    .union([yesOrNo, agent], { error: "true, false or a worker's name" })
    .describe('Has a testing run and a validation run follow each execution.'),
  reviewer: agent.nullable().describe("Reviews each task. Default: the task's worker."),
  merger: agent.nullable().describe("Resolves conflicts. Default: the task's worker."),
  planner: agent.nullable().describe('Turns an idea into a plan. Default: the default worker.'),
  critic: agent.nullable().describe('Verifies a plan. Default: the reviewer, else the planner.'),
  approval: oneOf(['human', 'delegated', 'auto']).describe('Who approves a task that has passed its review.'),
  escalations: oneOf(['human', 'delegated']).describe('Who decides on an escalated review.'),
  land: oneOf(['merge', 'branch', 'pr']).describe(
    'Whether a finished plan is merged, left for a pull request, or opened as one.',
  ),
  squash: yesOrNo.describe('Lands a plan as one commit.'),
  base: text("a branch's name").trim().nullable().describe('Where plans land. Default: the current branch.'),
  gitTimeoutSeconds: wholeNumber(1, LONGEST_TIMEOUT_SECONDS).describe(
    'The time limit of one commit, checkout or merge, with its git hooks.',
  ),
});

export type PipelineSettings = Required<z.output<typeof pipelineSchema>>;
