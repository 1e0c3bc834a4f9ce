import { isTestCommand } from '../../checks/is-test-command.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { listSome, oneLine, plural } from '../../system/text.ts';
import { type Comparison, hasFewerRun, hasLostTests, tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, unproved, weakened } from '../findings.ts';
import { checkKey } from '../work.ts';

/* What the baseline and the checks show between them, with no further run. */

/** With no test edited, only the source can have kept a test from running. */
export function findLostTests({ sorted, comparison }: Proving): Finding {
  if (sorted.tests.length > 0) return {};
  if (hasLostTests(comparison)) return { failure: `No test was edited, but ${describeLoss(comparison)}.` };
  if (!comparison.missing?.length) return {};

  return unproved(
    `No test was edited, but ${describeLoss(comparison)}, and others run in their place. ` +
      'Check that these are the same tests under new names.',
  );
}

/** A failing test that is gone counts too, unless the old tests were run on the new code and so have shown it to pass. */
export function findFewerTests({ sorted, comparison, checked }: Proving): Finding {
  const { counts, missing } = comparison;
  if (counts === null || sorted.tests.length === 0) return {};

  const { before, now } = counts;
  if (before.ran > 0 && checked.every(({ run }) => run.tests === null)) {
    return weakened(
      `The checks reported ${plural(before.ran, 'test')} before the changes to ${listSome(pathsOf(sorted.tests), 5)}, and report none now. ` +
        'If only their output has changed, name a JUnit report under `junit`.',
    );
  }
  if (now.passed < before.passed) {
    const which = missing?.length ? ` These no longer run: ${listSome(missing)}.` : '';
    return weakened(`Fewer tests pass than before: ${now.passed}, where ${before.passed} did.${which}`);
  }
  const kept = sorted.tests.filter(({ isAllowed }) => isAllowed);
  // An edit that is allowed may rename a failing test.
  const isLost = kept.some((file) => file.before !== null) ? hasFewerRun(comparison) : hasLostTests(comparison);
  return kept.length > 0 && isLost ? weakened(`The tests were edited, and ${describeLoss(comparison)}.`) : {};
}

/** A test runner that exits with 0 and has run nothing has shown nothing. */
export function findEmptyRuns({ checked, baseline, work }: Proving): Finding {
  const empty = checked.filter(({ check, run }) => {
    if (run.tests !== null) return tallyOf(run).ran === 0;

    // If it passed in silence on the old code too, its output is of a kind that agentctl cannot read.
    const before = baseline.get(checkKey(check));
    return before?.failure != null && isTestCommand(check, work.snapshot.workspace);
  });
  // In a project with several runners, one may rightly have nothing to run.
  if (empty.length === 0 || checked.some(({ run }) => tallyOf(run).ran > 0)) return {};

  const commands = listSome(empty.map(({ check }) => `\`${oneLine(check.command, 80)}\``));
  return unproved(
    `${commands} passed, but no test was seen to run. Make the check run a test. If it does, name its JUnit report under \`junit\`.`,
  );
}

export function describeLoss({ missing, counts }: Comparison): string {
  if (missing?.length) return `${plural(missing.length, 'test')} that ran before did not run: ${listSome(missing)}`;
  return `only ${counts?.now.ran} of the ${plural(counts?.before.ran ?? 0, 'test')} that ran before did so now`;
}
