import { addTestCounts, type TestCounts } from '../test-counts.ts';
import type { TestStatus } from '../test-results.ts';
import type { Runner } from './runner.ts';

/** The second mark of each pair is used with colours. */
const MARKS: Record<string, TestStatus> = { '(pass)': 'passed', '✓': 'passed', '(fail)': 'failed', '✗': 'failed' };

export const bun: Runner = {
  name: 'Bun',
  command: /^bun test(?: |$)/,

  open(list) {
    let counts: TestCounts | null = null;
    let stated = new Map<string, number>();
    let file: { path: string; stream: string; hasFailed: boolean } | undefined;

    return {
      read(line, stream) {
        const path = /^(?:::group::)?(\S.*[._](?:test|spec)\.[cm]?[jt]sx?):$/.exec(line)?.[1];
        if (path !== undefined) file = { path, stream, hasFailed: false };
        // A long run repeats these tests at its end.
        if (/^\d+ tests? (skipped|failed|todo):$/.test(line)) file = undefined;

        const [, number, word] = /^ +(\d+) (skip|todo|fail)$/.exec(line) ?? [];
        if (word !== undefined) stated.set(word, Number(number));

        const ran = /^Ran (\d+) tests? across \d+ files?\./.exec(line)?.[1];
        if (
          ran !== undefined ||
          /^(The following filters did not match any test files|(error: )?(No tests found!$|0 test files matching))/.test(
            line,
          )
        ) {
          const [failures = 0, skip = 0, todo = 0] = ['fail', 'skip', 'todo'].map((outcome) => stated.get(outcome));
          counts = addTestCounts([counts, { run: Number(ran ?? 0), failures, errors: 0, skipped: skip + todo }]);
          [file, stated] = [undefined, new Map()];
        }
        if (file?.stream !== stream) return;

        if (line === '# Unhandled error between tests' && !file.hasFailed) {
          file.hasFailed = true;
          list.add([file.path], 'failed', true);
        }
        const [, mark, title = ''] = /^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*)$/.exec(line) ?? [];
        if (mark !== undefined) list.add([file.path, title.replace(/ \[\d[\d.]*m?s\]$/, '')], MARKS[mark] ?? 'skipped');
      },

      end: () => list.results(counts),
    };
  },
};
