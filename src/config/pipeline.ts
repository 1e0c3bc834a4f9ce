import * as z from 'zod';
import { LONGEST_TIMEOUT_SECONDS } from '../contract/contract.ts';
import type { KeySet } from '../contract/keys.ts';
import { listOf, oneOf, text, wholeNumber, workspacePath, yesOrNo } from '../contract/values.ts';
import { shellCommands } from './values.ts';

export const MOST_CONCURRENCY = 64;

export interface PipelineSettings {
  concurrency: number;
  copy: string[];
  setup: string[];
  verify: string[];
  /** True for the task's own worker. */
  qa: boolean | string;
  /** Null, as for the merger, is the task's own worker. */
  reviewer: string | null;
  merger: string | null;
  /** Null is the default worker, and for the critic the reviewer before that. */
  planner: string | null;
  critic: string | null;
  approval: 'human' | 'delegated' | 'auto';
  escalations: 'human' | 'delegated';
  land: 'merge' | 'branch';
  base: string | null;
  gitTimeoutSeconds: number;
}

const agent = text("a worker's name")
  .trim()
  .toLowerCase()
  .refine((name) => name !== 'none', { error: 'the name of an agent, which none is not' });

export const pipelineSchema = z
  .object(
    {
      concurrency: wholeNumber(0, MOST_CONCURRENCY).describe('How many tasks may be active at once.'),
      copy: listOf(workspacePath).describe('Untracked files, folders or globs to copy into each worktree.'),
      setup: shellCommands.describe('Commands that prepare a worktree, such as installing dependencies.'),
      verify: shellCommands.describe(
        "The whole project's checks for a combined tree, in place of every merged task's.",
      ),
      qa: z
        .union([yesOrNo, agent], { error: "true, false or a worker's name" })
        .describe('Has a testing run and a validation run follow each execution.'),
      reviewer: agent.nullable().describe("Reviews each task. Default: the task's worker."),
      merger: agent.nullable().describe("Resolves conflicts. Default: the task's worker."),
      planner: agent.nullable().describe('Turns an idea into a plan. Default: the default worker.'),
      critic: agent.nullable().describe('Verifies a plan. Default: the reviewer, else the planner.'),
      approval: oneOf(['human', 'delegated', 'auto']).describe('Who approves a task that has passed its review.'),
      escalations: oneOf(['human', 'delegated']).describe('Who decides on an escalated review.'),
      land: oneOf(['merge', 'branch']).describe('Whether a finished plan is merged, or left for a pull request.'),
      base: text("a branch's name").trim().nullable().describe('Where plans land. Default: the current branch.'),
      gitTimeoutSeconds: wholeNumber(1, LONGEST_TIMEOUT_SECONDS).describe(
        'The time limit of one commit, checkout or merge, with its git hooks.',
      ),
    },
    { error: 'an object, such as { "concurrency": 4 }' },
  )
  .partial();

export const PIPELINE_KEYS: KeySet = {
  known: Object.keys(pipelineSchema.shape),
  guesses: { parallel: 'concurrency', checks: 'verify', validate: 'verify', baseBranch: 'base' },
};
