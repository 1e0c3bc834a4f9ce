import type { Check } from '../contract/contract.ts';
import { commandLinesOf } from './command-lines.ts';
import type { CheckRun } from './run-check.ts';

const STOPS_AT_FAILURE =
  / --?(?:bail|fail-?fast|exitfirst|maxfail|max-failures|stop-on-failure)\b(?!=0|=false)|^(?:_?mocha|jest).* -b\b|^py\.?test.* -[a-z]*x[a-z]*\b|unittest.* -[a-z]*f[a-z]*\b|^cargo test\b(?!.*--no-fail-fast)/;
/** pytest says so, and a panic ends the tests of a Go package. */
const SAYS_SO =
  /!+ (?:stopping after \d+ failures?|Interrupted: \d+ errors? during collection)|^goroutine \d+ \[running\]/m;

/** Whether a check that had a failing test may have left later tests out. A setting in a runner's own file is not seen. */
export function stoppedEarly({ check, run }: { check: Check; run: CheckRun }, root: string): boolean {
  return SAYS_SO.test(run.outputTail) || commandLinesOf(check, root).some((line) => STOPS_AT_FAILURE.test(line));
}
