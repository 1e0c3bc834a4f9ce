import { describeUsage } from '../../evidence/describe.ts';
import { type Solved, type SolveOptions, solve } from '../../flows/solve/solve.ts';
import type { ExitCode } from '../../system/errors.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { present } from '../output.ts';
import { FAIL, labelled, PASS, style, wrapped } from '../views/style.ts';
import { verdictView } from '../views/verdict.ts';
import { observeFlow, testEditsOf } from '../waiting.ts';

interface Input extends CommonInput, OverrideInput, Omit<SolveOptions, 'overrides'> {
  contract: string;
}

export async function run(input: Input): Promise<ExitCode> {
  const { contract, reviewer, lead, maxCost, maxTokens, json } = input;
  const options = { overrides: overridesFrom(input), reviewer, lead, maxCost, maxTokens };
  const solved = await observeFlow((observer) => solve(contract, options, observer));

  const testEdits = json || !solved.result ? '' : await testEditsOf(solved.result);
  present(json, solved, () => solvedView(solved, testEdits));
  return solved.exitCode;
}

function solvedView(solved: Solved, testEdits: string): string {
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
