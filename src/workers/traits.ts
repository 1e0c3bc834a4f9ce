import type { Worker } from './worker.ts';

export type Reporting = 'always' | 'maybe' | 'never';

/** What is known of a kind of agent without starting it. */
export interface Traits {
  reports: { tokens: Reporting; cost: Reporting };
  /** With one of these set, the agent may bill that key instead of the subscription that it is logged in to. */
  billingKeys: string[];
  /** Whether `--version` and `--help` are known to do only that. */
  answersHelp: boolean;
}

const TOKENS_ONLY = { tokens: 'always', cost: 'never' } as const;
const TOKENS_AND_COST = { tokens: 'always', cost: 'always' } as const;
const IF_IT_KNOWS = { tokens: 'maybe', cost: 'maybe' } as const;

const TRAITS: Partial<Record<string, Traits>> = {
  agy: { reports: TOKENS_ONLY, billingKeys: ['GEMINI_API_KEY'], answersHelp: true },
  codex: { reports: TOKENS_ONLY, billingKeys: ['CODEX_API_KEY', 'OPENAI_API_KEY'], answersHelp: true },
  claude: { reports: TOKENS_AND_COST, billingKeys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'], answersHelp: true },
  gemini: { reports: TOKENS_ONLY, billingKeys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'], answersHelp: true },
  opencode: { reports: IF_IT_KNOWS, billingKeys: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'], answersHelp: true },
  none: { reports: TOKENS_AND_COST, billingKeys: [], answersHelp: false },
};

const UNKNOWN_PROGRAM: Traits = { reports: IF_IT_KNOWS, billingKeys: [], answersHelp: false };

export function traitsOf({ kind }: Pick<Worker, 'kind'>): Traits {
  return TRAITS[kind] ?? UNKNOWN_PROGRAM;
}
