import { serve } from '../../mcp/server.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { tell } from '../output.ts';

export async function run({ pipeline }: CommonInput & { pipeline?: boolean }): Promise<ExitCode> {
  if (process.stdin.isTTY)
    tell(
      'This is an MCP server, for an agent to start. Register it with `agentctl init --lead codex` or `--lead claude`.',
    );

  serve(pipeline ? (await import('../../mcp/pipeline/tools.ts')).PIPELINE_TOOLS : []);
  return EXIT.ok;
}
