import { addTestCounts } from '../test-counts.ts';
import { FailureLog } from './failure-log.ts';
import type { Runner } from './runner.ts';
import { none, Summary, wordFirst } from './summary.ts';

/** `dotnet test` names the tests that failed or were skipped, and at normal verbosity also those that passed. */
export const dotnet: Runner = {
  name: 'dotnet',
  command: /^dotnet (?:test|vstest)(?: |$)/,
  // MSBuild takes a variable for a property that nothing else sets.
  askForNames: (env) => ({ VSTestVerbosity: env.VSTestVerbosity ?? 'normal' }),

  open(list) {
    const summary = new Summary(
      [/^((Passed|Failed|Skipped)! +- Failed: +\d+|Test summary: total: \d+)/, wordFirst],
      [/^Total tests: \d+$/, wordFirst],
      [/^No test (is available in|matches the given testcase filter) /, none],
    );
    const log = new FailureLog();
    /** At normal verbosity each count has a line of its own, below the total. */
    const outcomes = new Summary([/^ +(Passed|Failed|Skipped): \d+$/, wordFirst]);
    let isInSummary = false;
    let isInFailure = false;

    return {
      read(line, stream) {
        if (summary.read(line)) [isInSummary, isInFailure] = [true, false];
        else isInSummary = isInSummary && outcomes.read(line);
        if (stream === 'stderr') return;

        const [, outcome, title = ''] = /^ {2}(Passed|Failed|Skipped) (\S.*)$/.exec(line) ?? [];
        const name = title.replace(/ \[[<\d][\d hms]*\]$/, '');
        // Only a skipped test lacks a duration. MSBuild starts some of its own messages with "Failed".
        if (outcome === undefined || (outcome !== 'Skipped' && name === title)) {
          if (isInFailure && line !== '') log.continue(line);
          return;
        }

        isInFailure = outcome === 'Failed';
        if (isInFailure) log.add(line);
        list.add([name], isInFailure ? 'failed' : outcome === 'Passed' ? 'passed' : 'skipped');
      },

      failures: () => log.text,
      end: () => list.results(summary.counts && addTestCounts([summary.counts, outcomes.counts])),
    };
  },
};
