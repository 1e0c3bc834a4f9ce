import { type Solved, type SolveOptions, solve } from '../../flows/solve/solve.ts';
import { getRun } from '../../ledger/runs.ts';
import type { ExitCode } from '../../system/errors.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { present } from '../output.ts';
import { solvedView } from '../views/solved.ts';
import { observeFlow, testEditsOf } from '../waiting.ts';

interface Input extends CommonInput, OverrideInput, Omit<SolveOptions, 'overrides' | 'accept'> {
  contract: string;
  accept: boolean;
}

export async function run(input: Input): Promise<ExitCode> {
  const { contract, reviewer, lead, maxCost, maxTokens, accept, json } = input;
  const options = { overrides: overridesFrom(input), reviewer, lead, maxCost, maxTokens, ...(!accept && { accept }) };
  const solved = await observeFlow((observer) => solve(contract, options, observer));
  return presentSolved(solved, json);
}

/** Shows how `solve`, `run` or `continue` ended. */
export async function presentSolved(solved: Solved, json: boolean | undefined): Promise<ExitCode> {
  const testEdits = json || !solved.result ? '' : await testEditsOf(solved.result);
  const view = json || solved.name === null ? solvedView(solved, testEdits) : await endingOfGoal(solved, testEdits);
  present(json, solved, () => view);
  return solved.exitCode;
}

async function endingOfGoal(solved: Solved, testEdits: string): Promise<string> {
  const { goalEndingView } = await import('../views/goal.ts');
  const { changeOfTask } = await import('../../tasks/diff-stat.ts');
  const files = solved.result && (await changeOfTask(getRun(solved.result.runId).taskRef));
  return goalEndingView(solved, { testEdits, files: files ?? [] });
}
