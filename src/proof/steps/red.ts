import { isReadOnly, repeatableChecks } from '../../contract/contract.ts';
import type { Finding, Proving } from '../findings.ts';
import { withOldCode } from '../sort-work.ts';
import { type Checked, hasFailed, outcomeOf } from '../work.ts';

/**
 * For `expect_red`: the new tests on the old code. A failure there proves something only if the checks can pass in the
 * clean checkout at all, so they are then run on the whole patch too.
 */
export async function runNewTestsOnOldCode({
  work,
  sorted,
  cleanRuns,
}: Pick<Proving, 'work' | 'sorted' | 'cleanRuns'>): Promise<Finding> {
  if (!work.contract.expectRed || (work.changes.length === 0 && !isReadOnly(work.contract.taskType))) return {};

  const own = sorted.files.filter(({ path }) => work.isOwn(path));
  const overrides = new Map(own.map((file) => [file.path, withOldCode(file)]));
  const run = () => cleanRuns.run('Without the new code', overrides, repeatableChecks(work.contract.checks));

  const wasBuilding = cleanRuns.builds;
  let withoutCode = await run();
  const withCode = withoutCode.some(hasFailed) ? await cleanRuns.onNewCode() : [];
  // They may have failed only for want of a build.
  if (cleanRuns.builds !== wasBuilding) withoutCode = await run();

  const outcomes = (checked: Checked[]) => checked.map(({ run }) => outcomeOf(run));
  const red = { withoutCode: outcomes(withoutCode), withCode: outcomes(withCode) };
  return {
    red,
    ...(withoutCode.some(hasFailed) && !withCode.some(hasFailed) && { shown: 'the checks fail without the new code' }),
  };
}
