import { usageError, type Warning, warningsFrom } from '../system/errors.ts';
import { withoutFlags } from './command-line.ts';
import type { SandboxMode, Worker } from './worker.ts';

export const CODEX_SANDBOX_FLAGS = ['-s', '--sandbox', '--dangerously-bypass-approvals-and-sandbox', '--yolo'];

/** The worker's arguments under this mode, as far as its agent supports it. */
export function argsForSandbox(
  { kind, name, args }: Worker,
  mode: SandboxMode,
): { args: string[]; warnings: Warning[] } {
  if (kind === 'codex') {
    return {
      args: [...withoutFlags(args, CODEX_SANDBOX_FLAGS), '-s', mode],
      warnings: warningsFrom({ SANDBOX_READ_ONLY: mode === 'read-only' && `${name} will be able to change nothing.` }),
    };
  }
  if (kind === 'claude' && mode === 'danger-full-access')
    return {
      args: [...withoutFlags(args, ['--permission-mode']), '--permission-mode', 'bypassPermissions'],
      warnings: [],
    };

  if (mode === 'read-only') {
    throw usageError(
      'USAGE',
      `${name} has no read-only sandbox for work of this kind.`,
      'Leave --sandbox out, or choose codex.',
    );
  }
  const caveat = `${name} has no sandbox that agentctl can set, and runs with its usual permissions.`;
  return { args, warnings: warningsFrom({ SANDBOX_UNSUPPORTED: mode === 'workspace-write' && caveat }) };
}
