import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';

export interface Call {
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
  /** Also the filter: what an operation returns beyond this is not sent, for the lead pays for every byte. */
  output: Output;
  annotations: ToolAnnotations;
  call(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
  /** The text beside the structured result, for clients that show only text. By default, the same as JSON. */
  digest?(output: z.output<Output>): string;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>): Tool {
  return tool;
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** Adds a file or a record, and replaces nothing. */
export const ADDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** Starts an agent or a contract's commands, which can do whatever the user can. */
export const RUNS_COMMANDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

export const ALTERS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};
