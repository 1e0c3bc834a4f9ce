import { describeCost } from '../evidence/describe.ts';
import type { Spending } from '../tasks/spending.ts';

export interface Budget {
  /** In US dollars. */
  maxCost?: number | undefined;
  maxTokens?: number | undefined;
}

/** Says which limit has been reached, if any. A limit of 0 is none. */
export function limitReached(
  { tokenUsage: { costUsd, total } }: Spending,
  { maxCost, maxTokens }: Budget,
): string | null {
  if (maxCost && costUsd !== null && costUsd >= maxCost)
    return `${describeCost(costUsd)} spent, of at most ${describeCost(maxCost)}.`;
  if (maxTokens && total !== null && total >= maxTokens) return `${total} tokens used, of at most ${maxTokens}.`;
  return null;
}
