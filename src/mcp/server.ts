import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toAgentctlError } from '../system/errors.ts';
import { escapeHiddenInJson } from '../system/escapes.ts';
import { packageVersion, renderTemplate } from '../system/package.ts';
import { withTaskNames } from './task-names.ts';
import { type McpToolCall, type Tool, toolForHint } from './tool.ts';
import { EVIDENCE_TOOLS } from './tools/evidence.ts';
import { RUN_TOOLS } from './tools/runs.ts';
import { TASK_TOOLS } from './tools/tasks.ts';

/** Reopening and closing a task are left out on purpose: they are a person's to decide. */
const TOOLS = [...RUN_TOOLS, ...TASK_TOOLS, ...EVIDENCE_TOOLS].map(withTaskNames);

const PIPELINE_ADVICE = 'Before you use a v1_ tool, read v1_get_agent_guide.\n';

/** Serves standard input and output until the client goes away. Runs that it started go on. */
export function serve(moreTools: Tool[] = []): void {
  serveStdio(() => {
    const server = new McpServer(
      { name: 'agentctl', version: packageVersion() },
      { instructions: renderTemplate('skill/mcp-instructions.md') + (moreTools.length > 0 ? PIPELINE_ADVICE : '') },
    );
    for (const tool of [...TOOLS, ...moreTools]) {
      const { name, description, input: inputSchema, output: outputSchema, annotations } = tool;
      server.registerTool(name, { description, inputSchema, outputSchema, annotations }, (input, context) =>
        answer(tool, input, callFrom(server, context)),
      );
    }
    return server;
  });
}

async function answer(tool: Tool, input: Record<string, unknown>, call: McpToolCall): Promise<CallToolResult> {
  try {
    const structuredContent = tool.output.parse(await tool.call(input, call));
    const text = tool.toText?.(structuredContent) ?? escapeHiddenInJson(JSON.stringify(structuredContent));
    return { structuredContent, content: [{ type: 'text', text }] };
  } catch (cause) {
    // An error is sent as text only, because some clients check even its structured content against the output schema.
    const error = toAgentctlError(cause);
    const text = JSON.stringify({ error: { ...error.toJSON(), tool: toolForHint(error.hint) } });
    return { isError: true, content: [{ type: 'text', text }] };
  }
}

function callFrom(server: McpServer, { mcpReq }: ServerContext): McpToolCall {
  const progressToken = mcpReq._meta?.progressToken;

  return {
    signal: mcpReq.signal,
    client: `${server.server.getClientVersion()?.name ?? 'a client'} over MCP`,
    progress(progress, message) {
      if (progressToken === undefined) return;
      // This fails if the client has gone away, which is harmless.
      mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, message } }).catch(() => {});
    },
  };
}
