import { isTestCommand } from '../checks/is-test-command.ts';
import type { Check } from '../contract/contract.ts';
import { repeatableChecks } from '../contract/contract.ts';
import type { BaselineRun } from '../job/proof-files.ts';
import type { CleanRuns } from './clean-runs.ts';
import { type Baseline, type Checked, checkKey, type Work } from './work.ts';

interface Sources {
  work: Work;
  cleanRuns: CleanRuns;
  cached(check: Check): BaselineRun | undefined;
}

/**
 * Adds the checks that the task did not have at first. The workspace no longer holds the old code, so they run in the
 * clean checkout, and only if they count tests: an exit code on the old code decides nothing.
 */
export async function completeBaseline(baseline: Baseline, checked: Checked[], { work, cleanRuns, cached }: Sources) {
  const isLacking = (check: Check) => !baseline.has(checkKey(check));
  const checks = repeatableChecks(work.contract.checks);
  for (const check of checks.filter(isLacking)) {
    const run = cached(check);
    if (run !== undefined) baseline.set(checkKey(check), run);
  }

  const isNeeded = checked.some(
    ({ check, run }) =>
      checks.includes(check) &&
      isLacking(check) &&
      (run.tests !== null || isTestCommand(check, work.snapshot.workspace)),
  );
  if (!isNeeded || work.changes.length === 0) return;

  // All of them, since one check may build what the next one runs.
  for (const { check, run } of await cleanRuns.onOldCode(checks))
    if (isLacking(check)) baseline.set(checkKey(check), { ...run, wrote: null });
}
