import * as z from 'zod';
import type { Actor } from '../../flows/pipeline/actor.ts';
import type { ToolCall } from '../tool.ts';

export const reason = z.string().optional().describe('Why, for the record');

export function agentOf({ client }: ToolCall, why?: string): Actor {
  return { by: client, via: 'mcp', reason: why };
}
