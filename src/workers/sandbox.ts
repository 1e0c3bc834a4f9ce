import { usageError, type Warning, warningsFrom } from '../system/errors.ts';
import { withoutFlags } from './command-line.ts';
import type { SandboxMode, Worker } from './worker.ts';

export const CODEX_SANDBOX_FLAGS = ['-s', '--sandbox', '--dangerously-bypass-approvals-and-sandbox', '--yolo'];

/** The worker's arguments under this mode, as far as its agent supports it. */
export function argsForSandbox(worker: Worker, mode: SandboxMode): { args: string[]; warnings: Warning[] } {
  const { kind, name, args } = worker;
  if (kind === 'codex') {
    const caveat = mode === 'read-only' && `${name} will be able to change nothing.`;
    const others = withoutFlags(args, CODEX_SANDBOX_FLAGS);
    return { args: [...others, '-s', mode], warnings: warningsFrom({ SANDBOX_READ_ONLY: caveat }) };
  }
  if (kind === 'claude' && mode === 'danger-full-access') {
    const others = withoutFlags(args, ['--permission-mode']);
    return { args: [...others, '--permission-mode', 'bypassPermissions'], warnings: [] };
  }

  if (mode === 'read-only') {
    const message = `${name} has no read-only sandbox for work of this kind.`;
    throw usageError('USAGE', message, 'Leave --sandbox out, or choose codex.');
  }
  const caveat = `${name} has no sandbox that agentctl can set, and runs with its usual permissions.`;
  return { args, warnings: warningsFrom({ SANDBOX_UNSUPPORTED: mode === 'workspace-write' && caveat }) };
}
