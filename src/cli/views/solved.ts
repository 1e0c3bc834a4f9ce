import { describeUsage } from '../../evidence/describe.ts';
import type { Solved } from '../../flows/solve/solve.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import { FAIL, labelled, PASS, style, wrapped } from './style.ts';
import { verdictView } from './verdict.ts';

export function solvedView(solved: Solved, testEdits: string): string {
  const { outcome, exitCode, title, message, proofSummary, next, result, report, brief, spending } = solved;
  const summary = labelled([
    ['Why', wrapped(message, 1500)],
    ['Proof', proofSummary && wrapped(proofSummary)],
    ['In all', `${plural(spending.runs, 'run')}; tokens: ${describeUsage(spending.tokenUsage)}`],
    ['Next', next && style.bold(printable(next))],
  ]);

  const detail = printable(report ?? brief ?? '').trimEnd() || (result && verdictView(result, testEdits));
  return [detail, `${exitCode === 0 ? PASS : FAIL} ${style.bold(`solve: ${outcome}`)}  ${oneLine(title)}\n${summary}`]
    .filter(Boolean)
    .join('\n\n');
}
