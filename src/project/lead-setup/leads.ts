/** The agents that `init` can set up as a lead. */
export const LEADS = ['codex', 'claude'] as const;

export type Lead = (typeof LEADS)[number];
