import { isTestCommand } from '../../checks/is-test-command.ts';
import { failingTests } from '../../checks/known-failures.ts';
import { stoppedEarly } from '../../checks/stopped-early.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { listSome, oneLine, plural } from '../../system/text.ts';
import { type Comparison, hasFewerRun, hasLostTests, tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, unproved, weakened } from '../findings.ts';
import { isRunnerFile } from '../sort-work.ts';
import { checkKey } from '../work.ts';

/* What the baseline and the checks show between them, with no further run. */

/** With no test edited, only the source can have kept a test from running. */
export function findLostTests({ sorted, comparison, work }: Proving): Finding {
  if (sorted.tests.length > 0) return {};
  if (hasLostTests(comparison)) {
    const loss = `No test was edited, but ${describeLoss(comparison)}.`;
    // Tests may be made from a list in the source, which the task is meant to shorten.
    if (work.contract.changesTests?.length && comparison.missingFailures.length === 0) return weakened(loss);
    return { failure: `${loss} If the goal is meant to end them, name their file under \`changes_tests\`.` };
  }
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
  const isLost = kept.some((file) => file.before !== null)
    ? hasFewerRun(comparison) || comparison.missingFiles.length > 0
    : hasLostTests(comparison);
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

/** A known failure may stand, but not in the way of the tests behind it. */
export function findUnreachedTests({ checked, work }: Proving): Finding {
  const stopped = checked.find((one) => failingTests(one.run).length > 0 && stoppedEarly(one, work.snapshot.workspace));
  if (stopped === undefined) return {};

  return unproved(
    `\`${oneLine(stopped.check.command, 80)}\` stops at a known failure, so the tests after it did not run. ` +
      'Have the runner go on: leave out `--bail` or `-x`, give Cargo `--no-fail-fast`, or skip a test that panics.',
  );
}

/** Tests that run only `once` cannot be run again on the old tests or on untouched dependencies. */
export function findUncomparedChanges({ checked, sorted, work }: Proving): Finding {
  const once = checked.find(({ check, run }) => check.once && run.tests !== null);
  if (once === undefined || checked.some(({ check, run }) => !check.once && run.tests !== null)) return {};

  const doubtful = pathsOf([
    ...sorted.tests.filter((file) => !file.isAllowed && (file.before !== null || isRunnerFile(file))),
    ...work.outsidePatch.filter(({ kind, isNew }) => kind === 'dependency' && !isNew),
  ]);
  if (doubtful.length === 0) return {};
  return unproved(
    `\`${oneLine(once.check.command, 80)}\` runs only \`once\`, so nothing shows that it passes without the changes to ${listSome(doubtful, 5)}. ` +
      'Read those changes, or let the check be repeated.',
  );
}

export function describeLoss({ missing, counts }: Comparison): string {
  if (missing?.length) return `${plural(missing.length, 'test')} that ran before did not run: ${listSome(missing)}`;
  return `only ${counts?.now.ran} of the ${plural(counts?.before.ran ?? 0, 'test')} that ran before did so now`;
}
