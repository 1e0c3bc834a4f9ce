import { AGENT_KINDS, NO_WORKER, type Worker } from './worker.ts';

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

  // Some agents trust PWD over their real directory, and would work outside the mirror.
  return { ...Object.fromEntries(inherited), ...worker.env, PWD: cwd };
}
