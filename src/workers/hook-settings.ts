export type HookAgent = 'codex' | 'claude';

export const HOOK_EVENTS = ['pre-tool-use', 'stop', 'session-start'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface HookGroup {
  matcher?: string;
  hooks: { type: 'command'; command: string; timeout: number }[];
}

/** The keys are the agent's names for the events. This is the value of `hooks` in `.claude/settings.json` and `.codex/hooks.json`. */
export type HookSettings = Record<string, HookGroup[]>;

const GUARDED_TOOLS: Record<HookAgent, string> = {
  codex: 'Bash|apply_patch',
  claude: 'Bash|Write|Edit|MultiEdit|NotebookEdit|Read|Grep',
};

/** `stop` runs the checks, and keeps to the run's own time limit. */
const TIMEOUT_SECONDS: Record<HookEvent, number> = { 'pre-tool-use': 30, stop: 7200, 'session-start': 30 };

const HOOK_COMMAND = `hook (?:${HOOK_EVENTS.join('|')})`;
const OWN_COMMAND = new RegExp(`(?: ${HOOK_COMMAND} --home |agentctl\\S{0,1000} ${HOOK_COMMAND}\\b)`);

/** `agentctl` is the command line that starts agentctl. `runId` marks hooks that exist for that run alone. */
export function hookSettings(agent: HookAgent, agentctl: string[], home: string, runId?: string): HookSettings {
  const group = (event: HookEvent, matcher?: string): HookGroup => {
    const words = [...agentctl, 'hook', event, '--home', home, ...(runId === undefined ? [] : ['--run', runId])];
    const command = words.map(quote).join(' ');
    return { ...(matcher && { matcher }), hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS[event] }] };
  };

  // Once claude has handed in a structured answer it ignores a Stop hook, so the same hook runs before the answer.
  const beforeAnswer = agent === 'claude' ? [group('stop', 'StructuredOutput')] : [];
  return {
    PreToolUse: [group('pre-tool-use', GUARDED_TOOLS[agent]), ...beforeAnswer],
    Stop: [group('stop')],
    SessionStart: [group('session-start')],
  };
}

/** Whether a registered command is one of agentctl's hooks, wherever agentctl and its home were at the time. */
export function isOwnHook(command: string): boolean {
  return OWN_COMMAND.test(command);
}

/** An agent hands the command to a shell. On Windows that may be bash or cmd, which both take forward slashes. */
function quote(word: string): string {
  const isWindows = process.platform === 'win32';
  const text = isWindows ? word.replaceAll('\\', '/') : word;

  if (/^[\w@+=:,./-]+$/.test(text)) return text;
  return isWindows ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}
