import path from 'node:path';
import * as z from 'zod';
import { LONGEST_TIMEOUT_SECONDS, TASK_TYPES } from '../../contract/contract.ts';
import { type AwaitOptions, awaitRun } from '../../runs/await.ts';
import { cancelRun } from '../../runs/cancel.ts';
import { dispatch } from '../../runs/dispatch.ts';
import { validateContract } from '../../runs/validate.ts';
import { ALTERS, defineTool, READS, RUNS_COMMANDS, type ToolCall } from '../tool.ts';
import { verdictOf, verdictSchema, verdictText } from '../verdict.ts';
import { notices, runId, workspace } from './fields.ts';

const LONGEST_WAIT_SECONDS = LONGEST_TIMEOUT_SECONDS + 30;
const QUIET_PROGRESS_MS = 10_000;
const BUSY_PROGRESS_MS = 1000;

const taskFile = z.string().min(1).describe('The .pending.md contract: absolute, or from the workspace');

export const RUN_TOOLS = [
  defineTool({
    name: 'execute_engineering_task',
    description:
      'Hands a contract to a worker and returns its runId at once. Sending the same contract again finds the same run.',
    input: z.strictObject({
      taskFile,
      workspace,
      workerType: z.string().optional().describe('Over the contract and the configuration'),
      taskType: z
        .string()
        .optional()
        .describe(`If given, it must be the contract's: ${TASK_TYPES.join(', ')}`),
      timeoutSeconds: z.number().optional(),
      sessionId: z.string().optional().describe('Resumes a conversation. Leave it out for a fresh context'),
      sessionReason: z.string().optional().describe('Needed with sessionId, except after a timeout'),
    }),
    output: z.object({
      runId: z.string(),
      status: z.string(),
      attempt: z.int(),
      existing: z.boolean(),
      warnings: notices,
    }),
    annotations: RUNS_COMMANDS,
    call: ({ taskFile: file, workerType, ...overrides }) =>
      dispatch(path.resolve(overrides.workspace, file), { ...overrides, worker: workerType }),
  }),

  defineTool({
    name: 'await_task_execution_result',
    description:
      'Blocks until a run ends, verifies its hashes, and returns the verdict. If the wait ends first it returns the status: call it again. Never poll anything else.',
    input: z.strictObject({
      runId,
      waitSeconds: z.number().min(0).optional().describe(`At most ${LONGEST_WAIT_SECONDS}, which is the default`),
    }),
    output: verdictSchema,
    annotations: READS,
    call: ({ runId: name, waitSeconds }, call) => awaitVerdict(name, call, waitSeconds),
    toText: verdictText,
  }),

  defineTool({
    name: 'validate_contract',
    description: 'Reports every error and warning in a contract, and starts nothing.',
    input: z.strictObject({ taskFile, workspace }),
    output: z.object({
      valid: z.boolean(),
      error: z.object({ code: z.string(), message: z.string(), hint: z.string() }).nullable(),
      warnings: notices,
    }),
    annotations: READS,
    call: ({ taskFile: file, workspace: folder }) =>
      validateContract(path.resolve(folder, file), { workspace: folder }),
  }),

  defineTool({
    name: 'cancel_run',
    description: 'Stops a run. Its edits stay in the workspace.',
    input: z.strictObject({ runId }),
    output: z.object({ runId: z.string(), status: z.string(), errorCode: z.string().nullable() }),
    annotations: ALTERS,
    call: ({ runId: name }) => cancelRun(name),
  }),
];

export async function awaitVerdict(name: string, call: ToolCall, waitSeconds?: number) {
  return verdictOf(await awaitRun(name, awaitOptionsFor(call, waitSeconds)));
}

/** Cancelling the call ends the wait, and the run goes on. Progress is also sent when nothing changes, so that the client does not time out. */
export function awaitOptionsFor({ signal, progress }: ToolCall, waitSeconds = LONGEST_WAIT_SECONDS): AwaitOptions {
  const startedAt = performance.now();
  let reported = { at: Number.NEGATIVE_INFINITY, message: '' };
  let doing = '';

  return {
    waitSeconds: Math.min(waitSeconds, LONGEST_WAIT_SECONDS),
    signal,
    onProgress({ stage }, activity) {
      doing = activity.at(-1)?.text ?? doing;
      const now = {
        at: performance.now(),
        message: stage === 'working' || stage === 'checking' ? `${stage}: ${doing}` : stage,
      };
      const gapMs = now.message === reported.message ? QUIET_PROGRESS_MS : BUSY_PROGRESS_MS;
      if (stage === 'sealed' || now.at - reported.at < gapMs) return;

      reported = now;
      progress(Math.round((now.at - startedAt) / 1000), now.message);
    },
  };
}
