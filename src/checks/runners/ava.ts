import { addTestCounts, type TestCounts } from '../test-counts.ts';
import type { Runner } from './runner.ts';

const SUMMARY = /^ {2}(\d+) (?:tests? (passed|failed|skipped|todo)|(known) failures?|(uncaught) exceptions?)$/;
const NO_TESTS = /^ {2}✘ (Couldn’t find any (files to test|matching tests)|Based on your configuration, )/;

/** AVA's tests are not named: it shortens a name by what all files have in common, so a new file can change every name. */
export const ava: Runner = {
  name: 'AVA',
  command: /^ava(?: |$)/,

  open() {
    let counts: TestCounts | null = null;
    let passes = 0;
    let isInSummary = false;

    const add = (some: Partial<TestCounts>) => {
      counts = addTestCounts([counts, { run: 0, failures: 0, errors: 0, skipped: 0, ...some }]);
    };

    return {
      read(line, stream) {
        if (stream === 'stderr' || line === '') return;
        if (NO_TESTS.test(line)) add({});
        if (/^ {2}✔ (?!\[expected fail\])/.test(line)) passes++;

        const [, digits, outcome, , isError] = (isInSummary && SUMMARY.exec(line)) || [];
        isInSummary = line === '  ─' || digits !== undefined;
        if (digits === undefined) return;

        const run = Number(digits);
        // After a failure, the summary leaves out the tests that passed.
        if (outcome === 'failed') add({ run: run + passes, failures: run });
        else if (outcome === 'passed') add({ run });
        else add(isError ? { run, errors: run } : { run, skipped: run });
        passes = 0;
      },

      end: () => counts && { counts, names: null },
    };
  },
};
