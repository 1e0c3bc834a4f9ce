import { describeUsage } from '../../evidence/describe.ts';
import { countFindings, findingsToFix } from '../../evidence/describe-review.ts';
import type { Reviewed } from '../../flows/review/ending.ts';
import { isAtOrAbove, type LocatedFinding } from '../../flows/review/findings.ts';
import { displayName, oneLine, plural, printable } from '../../system/text.ts';
import { FAIL, firstFew, HELD, labelled, PASS, type Row, shownPath, style, wrapped } from './style.ts';

const LONGEST_TEXT = 2000;

/** Every finding is shown: they are what the command is for. */
export function reviewView(reviewed: Reviewed): string {
  const { outcome, message, next, changedFiles, findings, sarif, result } = reviewed;
  const isReviewed = outcome !== 'not-reviewed';
  const facts = [`run ${result.runId}`, result.workerType, plural(changedFiles.length, 'changed file')];
  const warnings = firstFew(result.warnings, 5, ({ code, message }) => wrapped(`${code}: ${message}`, 300));

  const details = labelled([
    isReviewed ? ['Reviewer said', wrapped(result.summary, LONGEST_TEXT)] : ['Reason', wrapped(message, LONGEST_TEXT)],
    ['Limitations', firstFew(result.limitations, 5, (limitation) => wrapped(limitation, 300))],
    ['Warnings', warnings.map((line) => style.yellow(line))],
    ['Tokens', describeUsage(result.tokenUsage)],
    ['SARIF', sarif && shownPath(sarif)],
    isReviewed ? ['Full report', `agentctl report ${result.runId}`] : ['Log', shownPath(result.logArtifact)],
    ['Next', next && `${isReviewed ? 'Fix the findings, then: ' : ''}${style.bold(printable(next))}`],
  ]);
  const heading = `${headline(reviewed)}  ${style.bold(oneLine(result.title))}\n  ${style.dim(oneLine(facts.join(' · ')))}`;
  return [heading, ...findings.map((finding) => labelled([findingRow(finding)])), details].join('\n\n');
}

function headline({ outcome, findings, result }: Reviewed): string {
  if (outcome === 'not-reviewed') return `${FAIL} ${style.bold.red('NOT REVIEWED')}`;

  const count = countFindings(findings);
  if (outcome === 'changes-needed') return `${FAIL} ${style.bold.red(`CHANGES NEEDED · ${count}`)}`;
  // --fail-on sets the exit code. It does not make a serious finding a pass.
  if (findingsToFix(result).length > 0) return `${HELD} ${style.bold.yellow(`REVIEWED · ${count}`)}`;
  return `${PASS} ${style.bold.green(`REVIEWED · ${count}`)}`;
}

function findingRow({ severity, message, file, line }: LocatedFinding): Row {
  const colour = isAtOrAbove(severity, 'high') ? style.bold.red : style.bold;
  const place = file === null ? [] : [colour(`${displayName(file)}${line === null ? '' : `:${line}`}`)];
  return [severity, [...place, ...wrapped(message, LONGEST_TEXT)]];
}
