import { type Notice, noticesFrom, usageError } from '../system/errors.ts';
import { withoutFlags } from './command-line.ts';
import type { Worker } from './worker.ts';

/** These are codex's names, which scripts for long runs already use. */
export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

export const CODEX_SANDBOX_FLAGS = ['-s', '--sandbox', '--dangerously-bypass-approvals-and-sandbox', '--yolo'];

/** The worker's arguments under this mode, as far as its agent supports it. */
export function inSandbox({ kind, name, args }: Worker, mode: SandboxMode): { args: string[]; warnings: Notice[] } {
  if (kind === 'codex') {
    return {
      args: [...withoutFlags(args, CODEX_SANDBOX_FLAGS), '-s', mode],
      warnings: noticesFrom({ SANDBOX_READ_ONLY: mode === 'read-only' && `${name} will be able to change nothing.` }),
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
  return { args, warnings: noticesFrom({ SANDBOX_UNSUPPORTED: mode === 'workspace-write' && caveat }) };
}
