import { plural } from '../../system/text.ts';
import type { Spending } from '../../tasks/usage.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const DATE = { month: 'short', day: 'numeric' } as const;
const day = new Intl.DateTimeFormat(undefined, DATE);
const moment = new Intl.DateTimeFormat(undefined, { ...DATE, hour: '2-digit', minute: '2-digit' });

export const formatTokens = (count: number | null) => (count === null ? 'unknown' : compact.format(count));
export const formatMoment = (time: string) => moment.format(new Date(time));
export const formatDay = (localDay: string) => day.format(new Date(`${localDay}T00:00`));

export function formatCost(usd: number | null): string {
  if (usd === null) return 'unknown';
  const digits = usd > 0 && usd < 0.01 ? 4 : 2;
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD', minimumFractionDigits: digits });
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export function durationOf({ startedAt, finishedAt }: { startedAt: string | null; finishedAt: string | null }): string {
  return startedAt && finishedAt ? formatDuration(Date.parse(finishedAt) - Date.parse(startedAt)) : '';
}

/** With `≥` if some runs reported no cost. */
export function costOf({ tokenUsage: { costUsd }, runsWithUnknownCost }: Spending): string {
  return (costUsd !== null && runsWithUnknownCost > 0 ? '≥ ' : '') + formatCost(costUsd);
}

export function tokensOf({ tokenUsage: { total }, runsWithUnknownTokens }: Spending): string {
  return (total !== null && runsWithUnknownTokens > 0 ? '≥ ' : '') + formatTokens(total);
}

export function spendingText(spending: Spending): string {
  const { total, costUsd } = spending.tokenUsage;
  const tokens = total !== null && `${tokensOf(spending)} tokens`;
  return dotted(plural(spending.runs, 'run'), tokens, costUsd !== null && costOf(spending));
}

/** Joins the parts that are there with ` · `. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
