import { blockingFindings, SEVERITIES, type Severity } from '../workers/answer/answer.ts';
import type { Result } from './result.ts';

/* What the terminal, the board, the handoff and MCP all say of a review. The board's page can load this file too. */

type Rated = { severity: Severity };
type Reviewed = Pick<Result, 'taskType' | 'deliverable' | 'findings'>;

/** A review's `status` says only that it was carried out. These findings say that the work is not fit to accept. */
export function findingsToFix(run: Reviewed): Result['findings'] {
  return run.taskType === 'review' && run.deliverable ? blockingFindings(run) : [];
}

/** "1 critical and 2 high findings", to show in place of SUCCESS. Null for any run that has none to fix. */
export function describeFindingsToFix(run: Reviewed): string | null {
  const findings = findingsToFix(run);
  return findings.length === 0 ? null : countFindings(findings);
}

/** "1 critical, 2 high and 1 low findings", or "no findings". */
export function countFindings(findings: Rated[]): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : `${count} ${severity}`;
  });
  return `${new Intl.ListFormat('en-GB').format(counts) || 'no'} ${findings.length === 1 ? 'finding' : 'findings'}`;
}

export function worstFirst<Finding extends Rated>(findings: Finding[]): Finding[] {
  return findings.toSorted((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
}
