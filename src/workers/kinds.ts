/*
 * The kinds of worker, and what is known of each without starting it. Every command loads this table, so it imports
 * nothing. To add a kind, add a row here. The compiler then asks for its adapter in run-worker.ts.
 */

export type Reporting = 'always' | 'maybe' | 'never';

interface KindInfo {
  /** Whether its output tells how many tokens it used, and what they cost. */
  reports: { tokens: Reporting; cost: Reporting };
  /** Only for a known agent, whose program has the name of the kind. Its `--version` and `--help` call no model. */
  agent?: {
    /** How a person logs in. */
    login: string;
    /** With one of these variables set, the agent may bill that key instead of the subscription that it is logged in to. */
    billingKeys: string[];
    /** Set if agentctl can activate its hooks in the agent. Any of these flags among the user's arguments prevents that. */
    hooksPreventedBy?: string[];
  };
}

const KINDS = {
  agy: {
    reports: { tokens: 'always', cost: 'never' },
    agent: { login: 'Start `agy` and sign in', billingKeys: ['GEMINI_API_KEY'] },
  },
  codex: {
    reports: { tokens: 'always', cost: 'never' },
    agent: { login: 'Run `codex login`', billingKeys: ['CODEX_API_KEY', 'OPENAI_API_KEY'], hooksPreventedBy: [] },
  },
  claude: {
    reports: { tokens: 'always', cost: 'always' },
    agent: {
      login: 'Start `claude` and type /login',
      billingKeys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
      // claude takes only one `--settings`, and the user's own would win.
      hooksPreventedBy: ['--bare', '--settings'],
    },
  },
  gemini: {
    reports: { tokens: 'always', cost: 'never' },
    agent: { login: 'Start `gemini` and type /auth', billingKeys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'] },
  },
  opencode: {
    reports: { tokens: 'maybe', cost: 'maybe' },
    agent: { login: 'Run `opencode auth login`', billingKeys: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'] },
  },
  // These two are ways to talk to a program that the user names.
  acp: { reports: { tokens: 'maybe', cost: 'maybe' } },
  plain: { reports: { tokens: 'maybe', cost: 'maybe' } },
} satisfies Record<string, KindInfo>;

export type WorkerKind = keyof typeof KINDS;

export const WORKER_KINDS = Object.keys(KINDS).filter((kind): kind is WorkerKind => kind in KINDS);
export const AGENT_KINDS: readonly string[] = WORKER_KINDS.filter((kind) => 'agent' in KINDS[kind]);

/** The worker `none` uses nothing, so its usage is always known. */
export function kindInfoOf({ kind }: { kind: WorkerKind | 'none' }): KindInfo {
  return kind === 'none' ? { reports: { tokens: 'always', cost: 'always' } } : KINDS[kind];
}
