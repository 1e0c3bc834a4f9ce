import type { Contract } from './contract.ts';

/** In a contract that agentctl wrote, what follows this line concerns one attempt only. */
export const END_OF_GOAL = '<!-- agentctl: the goal ends here -->';

/** What a contract asks for, without the text about earlier attempts, so that retries do not pile that up. */
export function goalOf({ body }: Pick<Contract, 'body'>): string {
  const end = body.indexOf(END_OF_GOAL);
  return (end === -1 ? body : body.slice(0, end)).trim();
}
