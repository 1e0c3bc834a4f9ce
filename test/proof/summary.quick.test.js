import { expect, test } from 'vitest';
import { compareRuns } from '../../src/proof/compare-runs.ts';
import { summarize } from '../../src/proof/summary.ts';

const counted = (failures) => ({ tests: { run: 5, failures, errors: 0, skipped: 0 }, names: null });

test.each([
  [0, 1, '4 tests still pass; 1 test fails that did not before'],
  [1, 1, '4 tests still pass; 1 test fails, as 1 did before'],
  [1, 3, '2 tests still pass; 2 tests fail that did not before; 1 test fails, as 1 did before'],
])('with counts alone, %i failures and then %i are not all called new', (before, now, sentence) => {
  const comparison = compareRuns([[counted(before), counted(now)]]);
  expect(summarize({ sorted: { tests: [] }, checked: [], comparison }, [], 0)).toBe(`${sentence}; no test was changed`);
});
