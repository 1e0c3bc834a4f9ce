import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';

/** What a tool knows of the request that it is answering. */
export interface McpToolCall {
  /** Fires when the client cancels the call or goes away. */
  signal: AbortSignal;
  /** Does nothing unless the client has asked for progress. */
  progress(seconds: number, message: string): void;
  /** Who is calling, for the record. */
  client: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** Fields that `call` returns beyond this schema are dropped, since each costs the lead tokens. */
  output: Output;
  annotations: ToolAnnotations;
  call(input: z.output<Input>, call: McpToolCall): Promise<z.input<Output>>;
  /** The text beside the structured result, for clients that show only text. By default, the same as JSON. */
  toText?(output: z.output<Output>): string;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  name: string,
  annotations: ToolAnnotations,
  definition: Omit<Tool<Input, Output>, 'name' | 'annotations'>,
): Tool {
  return { name, annotations, ...definition };
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** Adds a file or a record, and replaces nothing. */
export const ADDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** The same, but a second call adds a second one. */
export const ADDS_EACH_TIME: ToolAnnotations = { ...ADDS, idempotentHint: false };

/** Changes or ends something that exists, and starts no command. */
export const ALTERS: ToolAnnotations = { ...ADDS, destructiveHint: true };

/** Starts an agent or a contract's commands, which can do whatever the user can. */
export const RUNS_COMMANDS: ToolAnnotations = { ...ALTERS, idempotentHint: false, openWorldHint: true };

const TOOLS_BY_COMMAND: Record<string, string> = {
  dispatch: 'execute_engineering_task',
  await: 'await_task_execution_result',
  validate: 'validate_contract',
  retry: 'draft_retry',
  takeover: 'draft_takeover',
  recheck: 'recheck_run',
  accept: 'accept_run',
  cancel: 'cancel_run',
  undo: 'undo_run',
  diff: 'read_diff',
  report: 'read_diff',
  logs: 'read_log',
  'task show': 'show_task',
  'verify-hash': 'verify_hashes',
  'pipeline accept': 'v1_accept_plan_and_schedule',
  'pipeline add': 'v1_schedule_contracts',
  'pipeline append': 'v1_append_task_to_plan',
  'pipeline events': 'v1_get_recent_events',
  'pipeline register': 'v1_register_project',
  'pipeline show': 'v1_get_task_detail',
  'pipeline status': 'v1_get_pipeline_overview',
  'pipeline verify': 'v1_trigger_plan_verification',
};

/** The tool that does what the first command in a hint does, if there is one. A sandboxed lead cannot run the command itself. */
export function toolForHint(hint: string): string | undefined {
  const [, command = ''] = /agentctl ((?:task |pipeline )?[a-z-]+)/.exec(hint) ?? [];
  return Object.hasOwn(TOOLS_BY_COMMAND, command) ? TOOLS_BY_COMMAND[command] : undefined;
}
