import path from 'node:path';
import type { ToolCall } from '../guards/index.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject } from '../system/files.ts';

/**
 * What the agent sent. `toolName` is empty unless a tool is about to be used. It is read by hand, since loading a schema
 * library would double the time of every tool call.
 */
export interface HookInput extends ToolCall {
  lastMessage: string;
}

const MOST_BYTES = 16 * 1024 * 1024;
const WAIT_MS = 10_000;

export async function readHookInput(): Promise<HookInput> {
  const input = parse(await readStandardInput());
  const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
  const toolInput = typeof input.tool_input === 'string' ? { command: input.tool_input } : input.tool_input;

  return {
    cwd: path.resolve(textOf(input.cwd)),
    toolName: textOf(input.tool_name),
    toolInput: isJsonObject(toolInput) ? toolInput : {},
    lastMessage: textOf(input.last_assistant_message),
  };
}

async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) throw new Error("it expects an agent's JSON on standard input");

  const timer = setTimeout(() => process.stdin.destroy(new Error('standard input was never closed')), WAIT_MS);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    // Read to the end even past the limit, so that the agent's write does not fail.
    for await (const chunk of process.stdin) {
      bytes += chunk.length;
      if (bytes <= MOST_BYTES) chunks.push(chunk);
    }
  } finally {
    clearTimeout(timer);
  }

  if (bytes > MOST_BYTES) throw new Error('its input is over 16 MiB');
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parse(text: string): Record<string, unknown> {
  // The parser's own message would quote the input, which may hold a secret.
  const value: unknown = orUndefined(() => JSON.parse(text));
  if (isJsonObject(value)) return value;
  throw new Error('its input is not a JSON object');
}
