import { isTestCommand } from '../checks/is-test-command.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { Check } from '../contract/contract.ts';
import type { Change } from '../snapshot/snapshot.ts';
import { describeCheck } from '../verdict/verdict.ts';
import { tallyOf } from './compare-runs.ts';
import { firstError } from './steps/control.ts';
import type { Checked } from './work.ts';

const MISSING_DEPENDENCY = /cannot find (?:module|package)|MODULE_NOT_FOUND|no module named|: (?:command )?not found/i;
/** In the words of Node, Jest and Python. A path, or an alias such as `@/sum`, is no package. */
const MISSING_PACKAGE =
  /(?:cannot find (?:module|package)|no module named) ['"]((?:@[\w.-]+\/)?\w[\w-]*)[\w./-]*['"]/gi;

/** Whether a check failed before it came to judge the code: it lacks a program or a package, or no test loads. */
export function cannotRun(check: Check, run: CheckRun, workspace: string): boolean {
  const { ran, passed } = tallyOf(run);
  if (run.failure === null || ran > passed) return false;
  if (run.failure.code === 'CHECK_SETUP' || MISSING_DEPENDENCY.test(run.outputTail)) return true;
  return ran === 0 && (run.tests !== null || isTestCommand(check, workspace));
}

/**
 * The packages that a check lacks on the old code alone. Only the new code's dependencies are installed, so this is how
 * it goes when a branch removes one. A name that a changed file has in its path is the project's own module.
 */
export function packagesOnlyOldCodeNeeds(before: CheckRun, now: CheckRun, changes: Change[]): string[] {
  const lacking = ({ failure, outputTail }: CheckRun) =>
    failure === null ? [] : [...outputTail.matchAll(MISSING_PACKAGE)].flatMap(([, name]) => name ?? []);
  const notPackages = new Set([...lacking(now), ...changes.flatMap(({ path }) => path.split(/[/.]/))]);
  return lacking(before).filter((name) => !notPackages.has(name));
}

export function describeCannotRun(stuck: Checked[]): string {
  const causes = stuck.map(({ run }) =>
    run.failure?.code === 'CHECK_SETUP' ? describeCheck(run) : `${describeCheck(run)} (${firstError(run)})`,
  );
  const advice = stuck.every(({ run }) => run.failure?.code === 'CHECK_SETUP')
    ? 'Install that first, or name other checks with `--verify`.'
    : "Install the project's dependencies first. The checks run in a copy that has no build output, so if they need a " +
      'build, name checks that make it with `--verify`.';
  return `On the old code as on the new, ${causes.join(', and ')}. ${advice}`;
}
