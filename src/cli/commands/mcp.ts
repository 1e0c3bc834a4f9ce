import { serve } from '../../mcp/server.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { tell } from '../output.ts';

export function run(): ExitCode {
  if (process.stdin.isTTY)
    tell(
      'This is an MCP server, for an agent to start. Register it with `agentctl init --lead codex` or `--lead claude`.',
    );

  serve();
  return EXIT.ok;
}
