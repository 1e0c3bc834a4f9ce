import { isTestCommand } from '../checks/is-test-command.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { Check } from '../contract/contract.ts';
import { describeCheck } from '../verdict/verdict.ts';
import { tallyOf } from './compare-runs.ts';
import { firstError } from './steps/control.ts';
import type { Checked } from './work.ts';

const MISSING_DEPENDENCY = /cannot find (?:module|package)|MODULE_NOT_FOUND|no module named|: (?:command )?not found/i;

/** Whether a check failed before it came to judge the code: it lacks a program or a package, or no test loads. */
export function cannotRun(check: Check, run: CheckRun, workspace: string): boolean {
  const { ran, passed } = tallyOf(run);
  if (run.failure === null || ran > passed) return false;
  if (run.failure.code === 'CHECK_SETUP' || MISSING_DEPENDENCY.test(run.outputTail)) return true;
  return ran === 0 && (run.tests !== null || isTestCommand(check, workspace));
}

export function describeCannotRun(stuck: Checked[]): string {
  const causes = stuck.map(({ run }) =>
    run.failure?.code === 'CHECK_SETUP' ? describeCheck(run) : `${describeCheck(run)} (${firstError(run)})`,
  );
  return (
    `On the old code as on the new, ${causes.join(', and ')}. Install what the checks need first, as with \`npm ci\`. ` +
    'They run in a copy of the project that has no build output, so name checks that build what they need with `--verify`.'
  );
}
