import * as z from 'zod';
import { TASK_TYPES } from '../contract/contract.ts';
import { FINAL_STATUSES } from '../evidence/status.ts';
import { LONGRUN_ACTIONS, PHASE_ACTIONS, PLAN_ACTIONS } from '../flows/overview/ways-on.ts';
import { ACTION_NAMES } from '../flows/pipeline/actions/rules.ts';
import { usageError } from '../system/errors.ts';
import { TASK_ACTIONS } from '../tasks/choices.ts';

const HINT = 'Correct the request, or reload the page.';

export const runsQuery = z.object({
  projectKey: z.string().optional(),
  status: z.enum(['live', 'QUEUED', 'RUNNING', ...FINAL_STATUSES]).optional(),
  worker: z.string().optional(),
  taskType: z.enum(TASK_TYPES).optional(),
  text: z.string().trim().optional(),
  page: z.coerce.number().int().min(1).default(1),
});

export const costQuery = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

const projectKey = z.string();
const version = z.string();

export const actionRequest = z.object({
  offer: z.discriminatedUnion('on', [
    z.object({ on: z.literal('run'), action: z.enum(TASK_ACTIONS), runId: z.string() }),
    z.object({ on: z.literal('goal'), action: z.enum(['continue', 'answer']), ref: z.int(), version }),
    z.object({ on: z.literal('plan-task'), action: z.enum(ACTION_NAMES), id: z.string(), version: z.int() }),
    z.object({ on: z.literal('plan'), action: z.enum(PLAN_ACTIONS), id: z.string(), projectId: z.string(), version }),
    z.object({ on: z.literal('phase'), action: z.enum(PHASE_ACTIONS), projectKey, dir: z.string(), version }),
    z.object({ on: z.literal('notification'), action: z.literal('dismiss'), projectKey }),
    z.object({ on: z.literal('longrun'), action: z.enum(LONGRUN_ACTIONS), projectKey, task: z.string(), version }),
  ]),
  note: z.string().default(''),
  /** For `accept`. Without it the work is left uncommitted. */
  commit: z
    .discriminatedUnion('to', [
      z.object({ to: z.enum(['current-branch', 'pull-request']) }),
      z.object({ to: z.literal('new-branch'), branch: z.string().trim().min(1) }),
    ])
    .optional(),
  /** For a phase's `retry`. Without it the step is only reopened, and the caller runs the phase. */
  runPhase: z.boolean().default(false),
});
export type ActionRequest = z.output<typeof actionRequest>;
export type CommitInput = ActionRequest['commit'];

export const projectQuery = z.object({ projectKey });

/** Strict, so that a caller who sends checks or a folder is told that they do not count. */
export const goalRequest = z.strictObject({
  projectKey,
  goal: z.string(),
  workers: z.array(z.string()).max(8).default([]),
  pick: z.boolean().default(false),
});
export type GoalInput = z.output<typeof goalRequest>;

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;

  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the request'}: ${message}`);
  throw usageError('USAGE', `${problems.join('; ')}.`, HINT);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw usageError('USAGE', 'The body of the request is not JSON.', HINT);
  }
}
