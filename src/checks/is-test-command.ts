import type { Check } from '../contract/contract.ts';
import { commandLinesOf, startsRunner } from './command-lines.ts';

/** Whether a check starts a known test runner, itself or through the scripts of a package.json. */
export function isTestCommand(check: Pick<Check, 'command' | 'cwd'>, root: string): boolean {
  return commandLinesOf(check, root).some(startsRunner);
}
