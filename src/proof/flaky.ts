import { failingTests, isKnownFailure } from '../checks/known-failures.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { compareRuns } from './compare-runs.ts';
import { type Baseline, type Checked, checkKey, hasFailed } from './work.ts';

/** If nothing fails but tests that passed in the baseline, they may be flaky, and their checks get a second run. */
export async function retryNewFailures(
  checked: Checked[],
  baseline: Baseline,
  known: string[],
  runAgain: (failed: Checked) => Promise<CheckRun>,
): Promise<Checked[]> {
  const failed = checked.filter(hasFailed);
  const mayBeFlaky = ({ check, run }: Checked) => {
    const before = baseline.get(checkKey(check));
    if (
      before === undefined ||
      run.exitCode === null ||
      run.names?.tests.some(({ isFile, status }) => isFile && status === 'failed')
    )
      return false;

    const broken = compareRuns([[before, run]]).broken ?? [];
    const others = failingTests(run).filter((name) => !broken.includes(name));
    return broken.length > 0 && others.every((name) => isKnownFailure(name, known));
  };
  if (!failed.every(mayBeFlaky)) return [];

  const retried: Checked[] = [];
  for (const one of failed) retried.push({ check: one.check, run: await runAgain(one) });
  return retried;
}

/** The tests that failed in an earlier run of a check that has now passed, on the same code. */
export function failedThenPassed(earlier: Checked[], now: Checked[]): string[] {
  return earlier.flatMap(({ check, run }) => {
    const passed = now.find((one) => one.check === check && !hasFailed(one));
    return passed === undefined ? [] : failingTests(run).filter((name) => !failingTests(passed.run).includes(name));
  });
}
