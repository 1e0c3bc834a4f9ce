import path from 'node:path';
import * as z from 'zod';
import { LONGEST_TIMEOUT_SECONDS, TASK_TYPES } from '../../contract/contract.ts';
import { awaitNamed } from '../../flows/runtime/await-named.ts';
import { cancelNamed } from '../../flows/runtime/cancel-named.ts';
import type { AwaitOptions } from '../../runs/await.ts';
import { dispatch } from '../../runs/dispatch.ts';
import { validateContract } from '../../runs/validate.ts';
import { ALTERS, defineTool, type McpToolCall, READS, RUNS_COMMANDS } from '../tool.ts';
import { verdictOf, verdictSchema, verdictText } from '../verdict.ts';
import { optionalText, runId, warningsSchema, workspace } from './fields.ts';

const LONGEST_WAIT_SECONDS = LONGEST_TIMEOUT_SECONDS + 30;
const QUIET_PROGRESS_MS = 10_000;
const BUSY_PROGRESS_MS = 1000;

const taskFile = z.string().min(1).describe('The .pending.md contract: absolute, or from the workspace');
const runState = z.object({ runId: z.string(), status: z.string() });

export const RUN_TOOLS = [
  defineTool('execute_engineering_task', RUNS_COMMANDS, {
    description:
      'Hands a contract to a worker and returns its runId at once. Sending the same contract again finds the same run.',
    input: z.strictObject({
      taskFile,
      workspace,
      worktree: z
        .boolean()
        .optional()
        .describe('Works in a copy, beside other tasks. accept_run brings the change back'),
      sandbox: z.boolean().optional().describe('Confines the worker and the checks to their checkout'),
      workerType: optionalText('Over the contract and the configuration'),
      taskType: optionalText(`If given, it must be the contract's: ${TASK_TYPES.join(', ')}`),
      timeoutSeconds: z.number().optional(),
      sessionId: optionalText('Resumes a conversation. Leave it out for a fresh context'),
      sessionReason: optionalText('Needed with sessionId, except after a timeout'),
    }),
    output: runState.extend({ attempt: z.int(), existing: z.boolean(), warnings: warningsSchema }),
    call: ({ taskFile: file, workerType, ...overrides }) =>
      dispatch(path.resolve(overrides.workspace, file), { ...overrides, worker: workerType }),
  }),

  defineTool('await_task_execution_result', READS, {
    description:
      'Blocks until a run ends, verifies its hashes, and returns the verdict. If the wait ends first it returns the status: call it again. Never poll anything else.',
    input: z.strictObject({
      runId,
      waitSeconds: z.number().min(0).optional().describe(`At most ${LONGEST_WAIT_SECONDS}, which is the default`),
    }),
    output: verdictSchema,
    call: ({ runId: name, waitSeconds }, call) => awaitVerdict(name, call, waitSeconds),
    toText: verdictText,
  }),

  defineTool('validate_contract', READS, {
    description: 'Reports every error and warning in a contract, and starts nothing.',
    input: z.strictObject({ taskFile, workspace }),
    output: z.object({
      valid: z.boolean(),
      error: z.object({ code: z.string(), message: z.string(), hint: z.string() }).nullable(),
      warnings: warningsSchema,
    }),
    call: ({ taskFile, workspace }) => validateContract(path.resolve(workspace, taskFile), { workspace }),
  }),

  defineTool('cancel_run', ALTERS, {
    description: 'Stops a run. Its edits stay in the workspace.',
    input: z.strictObject({ runId }),
    output: runState.extend({ errorCode: z.string().nullable() }),
    call: async ({ runId: name }) => (await cancelNamed(name)).run,
  }),
];

export async function awaitVerdict(name: string, call: McpToolCall, waitSeconds?: number) {
  return verdictOf(await awaitNamed(name, awaitOptionsFor(call, waitSeconds)));
}

/** Cancelling the call ends the wait, and the run goes on. Progress is also sent when nothing changes, so that the client does not time out. */
export function awaitOptionsFor({ signal, progress }: McpToolCall, waitSeconds = LONGEST_WAIT_SECONDS): AwaitOptions {
  const startedAt = performance.now();
  let reported = { at: Number.NEGATIVE_INFINITY, message: '' };
  let doing = '';

  return {
    waitSeconds: Math.min(waitSeconds, LONGEST_WAIT_SECONDS),
    signal,
    onProgress({ stage }, activity) {
      doing = activity.at(-1)?.text ?? doing;
      const at = performance.now();
      const message = stage === 'working' || stage === 'checking' ? `${stage}: ${doing}` : stage;
      const gapMs = message === reported.message ? QUIET_PROGRESS_MS : BUSY_PROGRESS_MS;
      if (stage === 'sealed' || at - reported.at < gapMs) return;

      reported = { at, message };
      progress(Math.round((at - startedAt) / 1000), message);
    },
  };
}
