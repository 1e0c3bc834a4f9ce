import type { TestCounts } from '../checks/test-counts.ts';
import { formatCount, oneLine, plural } from '../system/text.ts';
import type { ReviewFinding } from '../workers/answer/answer.ts';
import type { TokenUsage } from '../workers/worker.ts';

/** "12,400 (11,000 in, of which 8,000 cached; 1,400 out), $0.04" */
export function describeUsage({ input, cachedInput, output, total, costUsd }: TokenUsage): string {
  if (total === null && costUsd === null) return 'unknown';

  const cached = cachedInput ? `, of which ${formatCount(cachedInput)} cached` : '';
  const parts =
    input !== null && output !== null ? ` (${formatCount(input)} in${cached}; ${formatCount(output)} out)` : '';
  const tokens = total === null ? 'unknown' : formatCount(total);
  const cost = costUsd === null ? 'cost unknown' : describeCost(costUsd);
  return `${tokens}${parts}, ${cost}`;
}

export function describeCost(costUsd: number): string {
  return `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`;
}

export function describeTests({ run, failures, errors, skipped }: TestCounts): string {
  const failed = failures + errors;
  const passed = `${run - failed - skipped} of ${plural(run, 'test')} passed`;
  return [passed, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`].filter(Boolean).join(', ');
}

export function describeFindings(findings: ReviewFinding[]): string {
  const lines = findings.map(({ severity, message, file, line }) =>
    oneLine(`- [${severity}] ${[file, line].filter(Boolean).join(':')} ${message}`, 2000),
  );
  return lines.join('\n');
}

/** For a list of checks that may be shortened: those that failed must not be the ones left out. */
export function failedFirst<Check extends { failure: string | null }>(checks: readonly Check[]): Check[] {
  return checks.toSorted((one, other) => Number(one.failure === null) - Number(other.failure === null));
}
