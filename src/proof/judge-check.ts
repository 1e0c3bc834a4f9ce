import { failingTests, hasOnlyKnownFailures, knownFailuresOf } from '../checks/known-failures.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { failedTests } from '../checks/test-counts.ts';
import { listSome, plural } from '../system/text.ts';
import type { Work } from './work.ts';

/**
 * Judges a check by its tests as well as its exit code. A failed test fails it even behind exit 0. Known failures do
 * not, provided that they failed on the old code too, and that the check ends as it did there.
 */
export function judgeCheck(
  run: CheckRun,
  before: CheckRun | undefined,
  work: Pick<Work, 'contract' | 'config'>,
): CheckRun {
  const failing = failingTests(run);
  const failedBefore = new Set(before && failingTests(before));
  const isExcused =
    hasOnlyKnownFailures(run, knownFailuresOf(work)) &&
    failing.every((name) => failedBefore.has(name)) &&
    run.exitCode === before?.exitCode;

  if (isExcused) {
    const message = `These tests still fail, which \`known_failures\` allows: ${listSome(failing)}.`;
    const others = run.warnings.filter(({ code }) => code !== 'TESTS_FAILED_BUT_EXIT_ZERO');
    return { ...run, failure: null, warnings: [...others, { code: 'KNOWN_FAILURES', message }] };
  }
  // A file that does not load is named, and not counted.
  const failures = Math.max(failedTests(run.tests), failing.length);
  if (run.failure !== null || failures === 0) return run;

  const reason = `exited with 0, but its output reports ${plural(failures, 'failed test')}`;
  return { ...run, failure: { code: 'CHECK_FAILED', reason } };
}
