import type { Gap } from '../../../ledger/pipeline/ideation.ts';
import type { Finding } from '../../../workers/answer/answer.ts';

/** A finding has no field for a category, so the critic is asked to start its message with one, in brackets. */
const CATEGORY = /^\s*\[([a-z][\w -]{0,39})\]:?\s*(?=\S)/i;

export function gapFrom({ severity, message, file, line }: Finding): Gap {
  const place = file ? ` (${file}${line ? `:${line}` : ''})` : '';
  const category = CATEGORY.exec(message)?.[1]?.trim().toLowerCase() ?? 'general';
  return { severity, category, description: message.replace(CATEGORY, '') + place };
}

export function blockingGaps(gaps: Gap[]): Gap[] {
  return gaps.filter(({ severity }) => severity === 'critical' || severity === 'high');
}

export function describeGap({ severity, category, description }: Gap): string {
  return `${severity} [${category}] ${description}`;
}
