import { expect, test } from 'vitest';
import { watchOutput } from '../../src/checks/output.ts';

function countsOf(output) {
  const watcher = watchOutput('npm test', '/nowhere');
  watcher.write('stdout', output);
  const { summary } = watcher.end();
  return summary && Object.values(summary);
}

const MAVEN = 'Tests run: 6, Failures: 1, Errors: 2, Skipped: 1';

test.each([
  [
    'jest',
    'Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total',
    [6, 1, 0, 2],
  ],
  ['vitest', ' Test Files  1 failed | 1 passed (2)\n      Tests  1 failed | 3 passed | 2 skipped (6)', [6, 1, 0, 2]],
  ['mocha', '  3 passing (12ms)\n  2 pending\n  1 failing', [6, 1, 0, 2]],
  ['pytest', '==== 1 failed, 3 passed, 1 skipped, 4 warnings, 1 error in 0.12s ====', [6, 1, 1, 1]],
  ['quiet pytest', '3 passed, 2 deselected in 0.01s', [3, 0, 0, 0]],
  ['unittest', 'Ran 6 tests in 0.001s\n\nFAILED (failures=1, errors=2, skipped=1, expected failures=1)', [6, 1, 2, 2]],
  [
    'go',
    '--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)\n--- SKIP: TestC (0.00s)',
    [3, 1, 0, 1],
  ],
  [
    'cargo',
    'test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 9 filtered out\ntest result: FAILED. 2 passed; 1 failed; 0 ignored',
    [6, 1, 0, 1],
  ],
  ['Maven', `[ERROR] ${MAVEN}, Time elapsed: 0.1 s -- in ATest\n[ERROR] ${MAVEN}`, [6, 1, 2, 1]],
  ['Gradle', '6 tests completed, 1 failed, 2 skipped', [6, 1, 0, 2]],
  ['dotnet', 'Failed!  - Failed:     1, Passed:     3, Skipped:     2, Total:     6, Duration: 5 ms', [6, 1, 0, 2]],
  ['dotnet 9', 'Test summary: total: 6, failed: 1, succeeded: 3, skipped: 2, duration: 1.1s', [6, 1, 0, 2]],
  ['CTest', '[==========] 9 tests from 1 test suite ran.\n83% tests passed, 1 tests failed out of 6', [6, 1, 0, 0]],
  [
    'gtest',
    '[==========] 6 tests from 2 test suites ran. (1 ms total)\n[  FAILED  ] 1 test, listed below:',
    [6, 1, 0, 0],
  ],
  ['RSpec', '6 examples, 1 failure, 2 pending', [6, 1, 0, 2]],
  ['minitest', '6 runs, 9 assertions, 1 failures, 2 errors, 1 skips', [6, 1, 2, 1]],
  ['a script', 'Results: 5 tests passed, 1 failed', [6, 1, 0, 0]],
  ['two runners', '# tests 2\n# fail 1\n3 passed in 0.01s', [5, 1, 0, 0]],
  ['prose', 'compiled 3 files\nthe 2 failed requests were retried\nok 1 - prints 1 passed, 2 failed', null],
])('the output of %s gives its tests, failures, errors and skips', (_, output, counts) => {
  expect(countsOf(output)).toEqual(counts);
});
