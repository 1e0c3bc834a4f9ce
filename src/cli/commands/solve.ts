import { type Solved, type SolveOptions, solve } from '../../flows/solve/solve.ts';
import type { ExitCode } from '../../system/errors.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { present } from '../output.ts';
import { solvedView } from '../views/solved.ts';
import { observeFlow, testEditsOf } from '../waiting.ts';

interface Input extends CommonInput, OverrideInput, Omit<SolveOptions, 'overrides'> {
  contract: string;
}

export async function run(input: Input): Promise<ExitCode> {
  const { contract, reviewer, lead, maxCost, maxTokens, json } = input;
  const options = { overrides: overridesFrom(input), reviewer, lead, maxCost, maxTokens };
  const solved = await observeFlow((observer) => solve(contract, options, observer));
  return presentSolved(solved, json);
}

/** Shows how `solve`, `run` or `continue` ended. */
export async function presentSolved(solved: Solved, json: boolean | undefined): Promise<ExitCode> {
  const testEdits = json || !solved.result ? '' : await testEditsOf(solved.result);
  present(json, solved, () => solvedView(solved, testEdits));
  return solved.exitCode;
}
