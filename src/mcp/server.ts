import { McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toAgentctlError } from '../system/errors.ts';
import { escapeHiddenInJson } from '../system/escapes.ts';
import { packageVersion, renderTemplate } from '../system/package.ts';
import { toolFor } from './next-tool.ts';
import type { Call, Tool } from './tool.ts';
import { EVIDENCE_TOOLS } from './tools/evidence.ts';
import { RUN_TOOLS } from './tools/runs.ts';
import { TASK_TOOLS } from './tools/tasks.ts';

/** Reopening and closing a task are left out on purpose: they are a person's to decide. */
const TOOLS = [...RUN_TOOLS, ...TASK_TOOLS, ...EVIDENCE_TOOLS];

const PIPELINE_ADVICE = 'Before you use a v1_ tool, read v1_get_agent_guide.\n';

/** Serves standard input and output until the client goes away. Its runs go on. */
export function serve(moreTools: Tool[] = []): void {
  serveStdio(() => {
    const server = new McpServer(
      { name: 'agentctl', version: packageVersion() },
      { instructions: renderTemplate('skill/mcp-instructions.md') + (moreTools.length > 0 ? PIPELINE_ADVICE : '') },
    );
    for (const tool of [...TOOLS, ...moreTools]) register(server, tool);
    return server;
  });
}

function register(server: McpServer, tool: Tool): void {
  const { name, description, input, output, annotations } = tool;

  server.registerTool(
    name,
    { description, inputSchema: input, outputSchema: output, annotations },
    async (values, context) => {
      try {
        const structuredContent = output.parse(await tool.call(values, callFrom(server, context)));
        return {
          structuredContent,
          content: [
            {
              type: 'text',
              text: tool.digest?.(structuredContent) ?? escapeHiddenInJson(JSON.stringify(structuredContent)),
            },
          ],
        };
      } catch (cause) {
        // As text only: some clients hold even an error's structured content to the tool's output schema.
        const error = toAgentctlError(cause);
        return {
          isError: true,
          content: [
            { type: 'text', text: JSON.stringify({ error: { ...error.toJSON(), tool: toolFor(error.hint) } }) },
          ],
        };
      }
    },
  );
}

function callFrom(server: McpServer, { mcpReq }: ServerContext): Call {
  const progressToken = mcpReq._meta?.progressToken;

  return {
    signal: mcpReq.signal,
    client: `${server.server.getClientVersion()?.name ?? 'a client'} over MCP`,
    progress(progress, message) {
      if (progressToken === undefined) return;
      // A client that has gone away needs no news.
      mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, message } }).catch(() => {});
    },
  };
}
