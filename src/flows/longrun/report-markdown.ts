import { describeTests, describeUsage } from '../../evidence/describe.ts';
import { NOTEBOOK } from '../../notebook/format.ts';
import { formatDuration } from '../../system/clock.ts';
import { escapeHidden } from '../../system/escapes.ts';
import { oneLine, plural } from '../../system/text.ts';
import { describeRelease } from '../../tasks/release-hold.ts';
import type { LongrunReport } from './report.ts';

const MOST_LISTED = 30;

const WHILE_NOT_STOPPED: Partial<Record<LongrunReport['status'], string>> = {
  running: 'It has not: the supervisor is at work.',
  interrupted: 'The supervisor was killed or interrupted before the end.',
  'not-started': 'No supervisor has worked on this objective, so nothing in its state is verified.',
};

const CRITERIA: Record<LongrunReport['criteria'][number]['status'], string> = {
  confirmed: 'Confirmed by review',
  claimed: 'Only claimed',
  unconfirmed: 'Not confirmed by review',
  open: 'Open',
};

/** The report that a person reads after leaving a long run alone. */
export function reportMarkdown(report: LongrunReport): string {
  const { status, message, history, changedFiles, lastRun, checks, criteria, review, notebook, next } = report;
  const work = history.map(({ runId, summary, madeProgress, checksPassed }, index) => {
    const verdict = checksPassed === null ? 'no checks ran' : `checks ${checksPassed ? 'passed' : 'failed'}`;
    return `Iteration ${index + 1} (run ${runId}, ${verdict}${madeProgress ? '' : ', no progress'}): ${summary}`;
  });
  const violations = report.violations.map(escapeHidden);
  const warnings = report.runWarnings.map(({ runId, message: text }) => `Run ${runId}: ${text}`);
  const needs = [
    ...(notebook?.blockers ?? []).map((blocker) => `Blocker: ${blocker}`),
    ...describeRefusal(report),
    ...violations.map((file) => `Violation: ${file} was changed, and no \`done\` holds while that stands.`),
    ...(report.deliveryBlocker && report.notification?.failures.length ? [report.deliveryBlocker] : []),
    ...(notebook?.knownBugs ?? []).map((bug) => `Known bug: ${bug}`),
    ...describeUnmerged(report),
    ...(next === null ? [] : [`Next: \`${next}\``]),
  ];

  const paragraphs = [
    `# Long run: ${status}`,
    `${oneLine(report.objective, 1000)}\n\nIn ${oneLine(report.project, 500)}`,
    report.worktree && `Its worktree is ${oneLine(report.worktree, 500)}, and its notes are in ${NOTEBOOK}/ there.`,
    '## Why it stopped',
    oneLine(message ?? WHILE_NOT_STOPPED[status] ?? '', 2000),
    '## What changed',
    changedFiles.length === 0
      ? 'No file.'
      : `${plural(changedFiles.length, 'file')} (\`agentctl diff ${lastRun} --task\`):\n\n${list(changedFiles.map(escapeHidden))}`,
    work.length > 0 && `In the workers' own words:\n\n${list(work.slice(-MOST_LISTED))}`,
    warnings.length > 0 && `Warnings:\n\n${list(warnings)}`,
    '## What was verified',
    `Checks: ${describeChecks(report)}.`,
    list(checks.map(({ command, status: outcome }) => `${outcome}: \`${command}\``)),
    report.proofSummary && `Proof: ${oneLine(report.proofSummary, 1000)}`,
    report.release && oneLine(describeRelease(report.release) ?? '', 2000),
    criteria.length > 0 && `Criteria:\n\n${list(criteria.map((one) => `${CRITERIA[one.status]}: ${one.text}`))}`,
    review?.remarks.length && `The latest review (run ${review.runId}) remarks:\n\n${list(review.remarks)}`,
    '## What it cost',
    `${plural(report.iterations, 'iteration')}, ${describeSpending(report)}.`,
    '## What needs you',
    list(needs) || 'Nothing, but to read the diff.',
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

export function describeChecks({ checks, tests }: LongrunReport): string {
  if (checks.length === 0) return 'there were none, so nothing is verified';

  const words = { passed: 'passed', failed: 'failed', 'not-run': 'not run on the latest work', excused: 'excused' };
  const counts = Object.entries(words).flatMap(([status, word]) => {
    const { length } = checks.filter((check) => check.status === status);
    return length > 0 ? `${length} ${word}` : [];
  });
  return `${counts.join(', ')}${tests === null ? '' : ` (${describeTests(tests)})`}`;
}

/** One line if a review refused the latest work, otherwise none. */
export function describeRefusal({ criteria, review }: LongrunReport): string[] {
  const { length } = criteria.filter(({ status }) => status === 'unconfirmed');
  if (length === 0 || review === null) return [];

  const remarks = oneLine(review.remarks.join('; '), 300);
  const total = plural(criteria.length, 'criterion', 'criteria');
  return [`Review: run ${review.runId} did not confirm ${length} of ${total}. ${remarks}`];
}

/** What can be done with work that is only in the worktree. No lines if there is none. */
export function describeUnmerged({ unmerged, lastRun }: LongrunReport): string[] {
  if (unmerged === null) return [];

  return [
    `The work is not in your workspace. See it with \`agentctl diff ${lastRun} --task\``,
    ...(unmerged.accept === null ? [] : [`To take it as it is: \`${unmerged.accept}\``]),
    `To give it up, and keep a copy of its files: \`${unmerged.close}\``,
  ];
}

export function describeSpending({ spending: { durationMs, tokenUsage, runsWithUnknownCost } }: LongrunReport): string {
  const caveat = tokenUsage.costUsd !== null && runsWithUnknownCost > 0 ? ' or more' : '';
  return `${formatDuration(durationMs)}, tokens ${describeUsage(tokenUsage)}${caveat}`;
}

function list(items: string[]): string {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED), ...rest].map((item) => `- ${oneLine(item, 1000)}`).join('\n');
}
