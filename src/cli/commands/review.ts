import { type ReviewOptions, reviewBranch } from '../../flows/review/review.ts';
import type { ExitCode } from '../../system/errors.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { present } from '../output.ts';
import { withoutWorkflowCommands } from '../views/prove.ts';
import { reviewView } from '../views/review.ts';
import { observeFlow } from '../waiting.ts';

type Input = CommonInput & OverrideInput & Omit<ReviewOptions, 'overrides'>;

export async function run(input: Input): Promise<ExitCode> {
  const { base, focus, scope, failOn, sarif, json } = input;
  const options = { base, focus, scope, failOn, sarif, overrides: overridesFrom(input) };
  // The run's own verdict does not go by --fail-on, so it is not announced.
  const reviewed = await observeFlow(({ onResult: _, ...observer }) => reviewBranch(process.cwd(), options, observer));

  present(json, reviewed, () => withoutWorkflowCommands(reviewView(reviewed)));
  return reviewed.exitCode;
}
