import * as z from 'zod';
import { TASK_TYPES } from '../contract/contract.ts';
import { SANDBOX_KINDS } from '../sandbox/settings.ts';
import { SEVERITIES } from '../workers/answer/answer.ts';
import { FINAL_STATUSES, VERDICT_CODES } from './status.ts';

/* The published shape of a `.result.json`. The rest of agentctl imports only its types, and so does not load zod. */

const count = z.int().nonnegative();
const hash = z.string().regex(/^[0-9a-f]{64}$/);
const codedMessages = z.array(z.object({ code: z.string(), message: z.string() }));
const tests = z.object({ run: count, failures: count, errors: count, skipped: count }).nullable();

const violation = z.object({
  path: z.string(),
  rule: z.enum(['outside-scope', 'out-of-scope', 'protected', 'read-only', 'not-a-test', 'test-in-takeover']),
});

const observedCommand = z.object({
  command: z.string(),
  cwd: z.string(),
  exitCode: z.int().nullable().describe('Null when it did not end by itself'),
  durationMs: count,
  outputTail: z.string(),
  failure: z.string().nullable().describe('Why it failed; null when it passed'),
});

const claimedCommand = z.object({
  command: z.string(),
  exitCode: z.number().nullable(),
  cwd: z.string().optional(),
  summary: z.string().optional(),
});

const finding = z.object({
  severity: z.enum(SEVERITIES),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});

const next = z.object({
  action: z.enum(['deliver', 'retry', 'takeover', 'answer', 'wait', 'fix-setup', 'halt']),
  command: z.string(),
});

const workerError = z.object({
  code: z.enum(VERDICT_CODES),
  message: z.string(),
  resetAt: z.string().optional().describe('When a usage limit lifts, if known'),
});

const allowance = z.object({ path: z.string(), reason: z.string(), by: z.string() });

const testNames = z.array(z.string());

const proof = z.object({
  verdict: z.enum(['proved', 'failed', 'held', 'off']),
  summary: z.string().describe('What was proved, in one sentence'),
  fixed: testNames
    .nullable()
    .describe('Failed before, and pass now. Null, like the next three, if the runner names no tests'),
  broken: testNames.nullable().describe('Passed before and fail now, or are old tests that fail on the new code'),
  missing: testNames.nullable().describe('Ran before, and no longer do'),
  added: testNames.nullable().describe('Run now, and did not before'),
  stillFailing: testNames.describe('Failed before the work too'),
  flaky: testNames.describe('Failed and then passed, on the same code'),
  testFiles: z.array(z.string()).describe('The changed files that are tests, or that tests stand on'),
  signs: z
    .array(z.object({ file: z.string(), line: count, message: z.string() }))
    .describe('Added lines that suggest that the source knows the test'),
  reviewerMayRelease: z.boolean().describe('The only hold is for the old tests in `broken`, and no fewer tests pass'),
  reasons: codedMessages,
});

const tokens = z.number().nullable();

export const resultSchema = z
  .object({
    formatVersion: z.literal(1),
    runId: z.string(),
    phaseId: z.string(),
    taskId: z.string(),
    dispatchId: z.string(),
    title: z.string(),
    taskType: z.enum(TASK_TYPES),
    workerType: z.string(),
    sessionId: z.string().nullable(),
    worktree: z
      .string()
      .nullable()
      .optional()
      .describe('The worktree in which it ran. Absent from the results of older releases'),
    sandbox: z
      .enum(SANDBOX_KINDS)
      .nullable()
      .optional()
      .describe('The sandbox that confined it. Absent from the results of older releases'),

    status: z.enum(FINAL_STATUSES),
    workerError: workerError.nullable(),
    summary: z.string().describe("The worker's own summary, else the reason for the verdict"),
    exitCode: z.int().nullable().describe("The worker's exit code"),

    recheckOf: z.string().nullable().describe('The run that this one judged again'),
    editedBy: z.string().optional().describe('The person whose edits it checked. Absent from any other run'),
    cycle: count,
    attempt: count,
    attemptCounted: z.boolean(),
    timeoutSeconds: z.number(),
    startedAt: z.string(),
    finishedAt: z.string(),
    baseline: z.object({ head: z.string().nullable(), status: z.string().nullable() }),

    modifiedFiles: z.array(z.string()).describe('Observed: what changed while the worker ran'),
    taskModifiedFiles: z.array(z.string()).describe('Observed: what the task has changed since its first run'),
    checkModifiedFiles: z.array(z.string()).describe('Observed: what changed while the checks ran'),
    violations: z.array(violation),
    allowances: z.array(allowance).describe('Violations that a recheck let stand'),
    commands: z.array(observedCommand).describe('Observed: the checks that agentctl ran'),
    tests,
    red: z
      .object({ proved: z.boolean(), commands: z.array(observedCommand), control: z.array(observedCommand) })
      .nullable()
      .describe("Observed, for expect_red: the checks in a scratch copy without the task's code, and then with it"),
    proof: proof
      .optional()
      .describe('Whether the runs show that the work was done. Absent from the results of older releases'),

    claimed: z.object({ modifiedFiles: z.array(z.string()), commands: z.array(claimedCommand), tests }),
    report: z.string().nullable(),
    examinedFiles: z.array(z.string()),
    findings: z.array(finding),
    confirmedTests: z
      .array(z.object({ test: z.string(), reason: z.string() }))
      .optional()
      .describe("The old tests whose change the goal asked for, by a reviewer's word. Absent if it confirmed none"),
    limitations: z.array(z.string()),

    discrepancies: codedMessages,
    warnings: codedMessages,
    omitted: z.record(z.string(), count).describe('How many items were left off each shortened list'),
    tokenUsage: z
      .object({ input: tokens, cachedInput: tokens, output: tokens, total: tokens, costUsd: tokens })
      .describe('Of this run alone. Unknown is null'),

    rescued: z.boolean(),
    outputTruncated: z.boolean(),
    deliverable: z.boolean(),
    next,

    contractHash: hash,
    logArtifact: z.string(),
    logHash: hash,
    patchArtifact: z.string().nullable(),
    patchHash: hash.nullable(),
  })
  .meta({ title: 'agentctl result' });

export type Result = z.infer<typeof resultSchema>;
export type Proof = z.infer<typeof proof>;
export type Violation = z.infer<typeof violation>;
export type Allowance = z.infer<typeof allowance>;
export type WorkerError = z.infer<typeof workerError>;
export type NextStep = z.infer<typeof next>;

/** Open to further fields, which a later release may add. */
export function resultJsonSchema(): object {
  return z.toJSONSchema(resultSchema, { io: 'input' });
}
