import { failingTests } from '../../checks/known-failures.ts';
import type { CheckRun } from '../../checks/run-check.ts';
import { repeatableChecks } from '../../contract/contract.ts';
import type { BaselineRun } from '../../job/proof-files.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { describeCheck } from '../../verdict/verdict.ts';
import { compareRuns, tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, unproved } from '../findings.ts';
import { type Checked, checkKey } from '../work.ts';

/* A clean checkout speaks for the workspace only if the old code behaves in both alike. */

const controls = new WeakMap<Proving, Promise<Checked[]>>();

/** Null if a pass in the clean checkout counts. It does not if the checks there really test the workspace's files. */
export async function doubtAboutPass(proving: Proving): Promise<Finding | null> {
  const hasFailure = [...proving.baseline.values()].some((run) => run.failure !== null && run.wrote !== null);
  return hasFailure ? compareWithBaseline(proving, () => null) : null;
}

/** Null if a failure in the clean checkout counts against the work. */
export async function doubtAboutFailure(proving: Proving): Promise<Finding | null> {
  const { cleanRuns, work } = proving;
  if (cleanRuns.problem !== null) return cannotTell(cleanRuns.problem);

  // Where no test ran, only the output tells one cause of failure from another.
  return compareWithBaseline(proving, (before, control) => {
    if (control.failure === null || tallyOf(control).ran > 0) return null;
    if (before.wrote === null) return `${describeCheck(control)} on the old code too`;

    const known = new Set(errorLines(work.clean.relocate(before.outputTail)).map(withoutNumbers));
    const other = errorLines(control.outputTail).find((line) => !known.has(withoutNumbers(line)));
    return other === undefined ? null : `the old code fails there for another reason (${oneLine(other, 160)})`;
  });
}

export function cannotTell(cause: string): Finding {
  return unproved(
    `The work could not be checked in a clean checkout: ${cause}. That checkout is in another folder and has no build output. ` +
      'Have the checks build and install what they need, and use no path outside the project.',
  );
}

async function compareWithBaseline(
  proving: Proving,
  furtherDifference: (before: BaselineRun, control: CheckRun) => string | null,
): Promise<Finding | null> {
  const { baseline, cleanRuns, work } = proving;
  const running = controls.get(proving) ?? cleanRuns.onOldCode(repeatableChecks(work.contract.checks));
  controls.set(proving, running);

  for (const { check, run } of await running) {
    const before = baseline.get(checkKey(check));
    const difference =
      before === undefined
        ? furtherDifference({ ...run, wrote: null }, run)
        : (differenceBetween(before, run) ?? furtherDifference(before, run));
    if (difference) return cannotTell(difference);
  }
  return null;
}

function differenceBetween(before: CheckRun, control: CheckRun): string | null {
  const command = `\`${oneLine(control.command, 80)}\``;
  if (before.failure === null && control.failure !== null)
    return `the old code passes in the workspace, but there ${describeCheck(control)} (${firstError(control)})`;
  if (before.failure !== null && control.failure === null)
    return `${command} failed on the old code in the workspace, and passes on it there, so it is flaky or tests other files`;

  const { fixed, broken } = compareRuns([[before, control]]);
  const differing = [...(fixed ?? []), ...(broken ?? [])];
  if (differing.length > 0)
    return `on the old code, these tests end otherwise than in the workspace: ${listSome(differing)}`;

  const [was, is] = [tallyOf(before), tallyOf(control)];
  const isAlike =
    was.ran === is.ran && was.passed === is.passed && failingTests(before).length === failingTests(control).length;
  return isAlike
    ? null
    : `on the old code ${command} passes ${is.passed} of ${is.ran} tests there, and ${was.passed} of ${was.ran} in the workspace`;
}

/** The first line of a tail may be cut. */
function errorLines(tail: string): string[] {
  const lines = tail.split('\n').slice(tail.length > 1000 ? 1 : 0);
  return lines
    .map((line) => line.trim())
    .filter((line) => /error|cannot|can't|not found|no such|no module|denied/i.test(line));
}

/** A few words on why a check failed. */
export function firstError(run: CheckRun): string {
  const tests = run.names?.tests.filter(({ status, isFile }) => status === 'failed' && !isFile) ?? [];
  if (tests.length > 0)
    return `failed: ${listSome(
      tests.map(({ name }) => oneLine(name, 120)),
      3,
    )}`;

  const sentence = errorLines(run.outputTail).find((line) => line.split(' ').length > 3);
  return oneLine(sentence ?? run.outputTail.split('\n').at(-1) ?? '', 160) || 'it printed nothing';
}

const withoutNumbers = (line: string) => line.replace(/\d+/g, '0');
