import { addTestCounts } from '../test-counts.ts';
import type { NamedTest } from '../test-names.ts';
import type { Runner } from './runner.ts';
import { named, none, Summary } from './summary.ts';

/** "2/6 Test #2: adds ......***Failed    0.01 sec". A repeated test has no "2/6". */
const RESULT = /^ *(?:\d+\/\d+ +)?Test +#(\d+): (.*) sec$/;
const OUTCOME = / {3}Passed|\*\*\*(Skipped|Not Run \(Disabled\))?|Subprocess aborted|Child aborted/;

/** CTest's summary takes a skipped test for a pass and leaves out a disabled one, so both are counted from the list. */
export const ctest: Runner = {
  name: 'CTest',
  command: /^ctest(?: |$)/,
  repeats: 'GoogleTest',

  open(list) {
    const summary = new Summary(
      [/^\d+% tests passed(?:, (?<failures>\d+) tests? failed)? out of (?<run>\d+)$/, named],
      [/^No tests were found!!!$/, none],
    );
    const unrun = { run: 0, failures: 0, errors: 0, skipped: 0 };
    const byNumber = new Map<string, NamedTest>();
    let isInOutput = false;

    return {
      isQuoting: (stream) => stream === 'stdout' && isInOutput,

      read(line, stream) {
        if (summary.read(line) && stream === 'stdout') {
          byNumber.clear();
          isInOutput = false;
        }
        const [, number, text = ''] = RESULT.exec(line) ?? [];
        const outcome = OUTCOME.exec(text);
        if (number === undefined || outcome === null) return;

        const status = outcome[0].endsWith('Passed') ? 'passed' : outcome[1] ? 'skipped' : 'failed';
        isInOutput = status === 'failed';
        const earlier = byNumber.get(number);
        if (earlier !== undefined) {
          earlier.status = status === 'passed' && earlier.status !== 'passed' ? 'flaky' : status;
          return;
        }

        const padded = text.slice(0, outcome.index);
        const test = list.add([padded.slice(0, padded.lastIndexOf(' .'))], status);
        if (!list.isFull) byNumber.set(number, test);
        if (status === 'skipped') unrun.skipped++;
        if (outcome[1]?.endsWith('(Disabled)')) unrun.run++;
      },

      end: () => list.results(summary.counts && addTestCounts([summary.counts, unrun])),
    };
  },
};
