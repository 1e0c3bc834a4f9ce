import type { NamedTest } from '../test-names.ts';
import type { Runner } from './runner.ts';
import { none, Summary, summed } from './summary.ts';

/** "[chromium] › a.spec.ts:3:1 › suite › test" */
const TITLE = /^(\[[^\]]*\] › )?\S+:\d+:\d+ › /;

/** The list reporter, which is the default outside CI, lists every test. The others name only those that failed. */
export const playwright: Runner = {
  name: 'Playwright',
  command: /^playwright test(?: |$)/,

  open(list) {
    const summary = new Summary(
      [/^ {2}\d+ (passed|failed|flaky|skipped|interrupted)( \([\d.]+\w+\))?$/, summed],
      [/^ {2}(\d+) did not run$/, ([, count]) => ({ run: Number(count), skipped: Number(count) })],
    );
    const empty = new Summary([/^Error: No tests found\.?$/, none]);
    /** By title with its line number, which tells apart two tests of one name. */
    const tests = new Map<string, NamedTest>();
    let hasStarted = false;
    let listed: NamedTest['status'] | undefined;

    const record = (title: string, status: NamedTest['status']) => {
      const test = tests.get(title) ?? list.add(title.replace(/:\d+:\d+ › /, ' › ').split(' › '), status);
      if (!list.isFull) tests.set(title, test);
      test.status = status;
    };

    return {
      read(line, stream) {
        empty.read(line);
        if (stream === 'stderr') return;
        if (/^Running \d+ tests? using \d+ workers?\b/.test(line)) {
          hasStarted = true;
          tests.clear();
        }
        if (!hasStarted) return;

        if (summary.read(line)) {
          listed = line.endsWith('flaky') ? 'flaky' : 'failed';
          return;
        }
        if (listed !== undefined && TITLE.test(line.slice(4))) return record(line.slice(4).replace(/ ─+$/, ''), listed);
        listed = undefined;

        // A cross can be an expected failure, so only the summary says which tests failed.
        const [, mark, title = ''] = /^ {2}(✓|✘|-|ok|x) +\d+ (.*)$/.exec(line) ?? [];
        if (mark === undefined || !TITLE.test(title)) return;
        record(title.replace(/( \(retry #\d+\))?( \(\d[\d.]*(ms|[smh])\))?$/, ''), mark === '-' ? 'skipped' : 'passed');
      },

      end: () => list.results(summary.counts ?? empty.counts),
    };
  },
};
