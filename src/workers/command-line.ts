import { usageError, type Warning, warningsFrom } from '../system/errors.ts';
import { AGENT_KINDS, kindInfoOf } from './kinds.ts';
import { NO_WORKER, type SandboxMode, type Worker } from './worker.ts';

/** Set by an agent for its own subprocesses. A worker that sees them refuses to start, or joins the lead's session. */
const LEAD_VARIABLES = [
  'CLAUDECODE',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CODEX_THREAD_ID',
  'GEMINI_CLI',
  'OPENCODE',
  'OPENCODE_PID',
];

/** The program and its leading arguments. Empty when the worker has none. */
export function programOf({ kind, command }: Worker): string[] {
  if (kind === NO_WORKER) return [];
  return command ?? (AGENT_KINDS.includes(kind) ? [kind] : []);
}

export function workerEnvironment(worker: Worker, base: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv {
  const spelling = (name: string) => (process.platform === 'win32' ? name.toUpperCase() : name);
  const removed = new Set([...LEAD_VARIABLES, ...worker.unsetEnv, ...Object.keys(worker.env)].map(spelling));
  const inherited = Object.entries(base).filter(([name]) => !removed.has(spelling(name)));

  // Some agents trust PWD over their real directory, and would work outside their checkout.
  return { ...Object.fromEntries(inherited), ...worker.env, PWD: cwd };
}

/** Whether agentctl can activate its hooks in this worker. */
export function runsHooks(worker: Worker): boolean {
  const preventedBy = kindInfoOf(worker).agent?.hooksPreventedBy;
  return preventedBy !== undefined && !hasFlag([...(worker.command ?? []), ...worker.args], ...preventedBy);
}

/** The flag with its value, or nothing when there is no value. */
export function option(flag: string, value: string | null | undefined): string[] {
  return value ? [flag, value] : [];
}

/** Whether the user's own arguments already set one of `flags`. */
export function hasFlag(args: readonly string[], ...flags: string[]): boolean {
  return args.some((argument) => flags.some((flag) => argument === flag || argument.startsWith(`${flag}=`)));
}

/** `args` without these flags and their values. */
export function withoutFlags(args: string[], flags: string[]): string[] {
  const isFlag = (word = '') => flags.includes(word.split('=')[0] ?? '');
  const isValue = (word: string, before = '') => flags.includes(before) && !word.startsWith('-');
  return args.filter((word, index) => !isFlag(word) && !isValue(word, args[index - 1]));
}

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
