import { describeCost } from '../../evidence/describe.ts';
import { formatDuration } from '../../system/clock.ts';
import { formatCount } from '../../system/text.ts';
import type { Spending } from '../../tasks/usage.ts';

export function tokensCell({ tokenUsage, runsWithUnknownTokens }: Spending): string {
  return figure(tokenUsage.total, runsWithUnknownTokens, formatCount);
}

export function costCell({ tokenUsage, runsWithUnknownCost }: Spending): string {
  return figure(tokenUsage.costUsd, runsWithUnknownCost, describeCost);
}

export function timeCell({ runs, durationMs }: Spending): string {
  return runs === 0 ? '-' : formatDuration(durationMs);
}

/** `-` if no model was called, `unknown` if no run reported the figure, and `≥ 5` if only some did. */
function figure(value: number | null, unknownRuns: number, format: (value: number) => string): string {
  if (value === null) return unknownRuns > 0 ? 'unknown' : '-';
  return `${unknownRuns > 0 ? '≥ ' : ''}${format(value)}`;
}
