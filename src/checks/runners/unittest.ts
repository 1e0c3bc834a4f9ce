import { addTestCounts, failedTests, type TestCounts } from '../test-counts.ts';
import type { NamedTest } from '../test-names.ts';
import type { TestStatus } from '../test-results.ts';
import type { Runner } from './runner.ts';

/** "test_adds (test_math.Sums.test_adds)". Before Python 3.11 the brackets end with the class. */
const TEST = /^( {2})?(\w+) \(([\w.]+)\)(?= |$)/;
const OUTCOME = /(?:^| \.\.\. )(ok|FAIL|ERROR|skipped(?= ['"])|expected failure|unexpected success)(?: ['"]|$)/;
const FAILURE = /^(FAIL|ERROR|UNEXPECTED SUCCESS): /;

/** Python's unittest. Its summary counts each failed subtest, so the failures are counted from their headings. */
export const unittest: Runner = {
  name: 'unittest',
  command: /^(?:unittest|nose2|(?:manage\.py|django-admin) test)(?: |$)/,

  open(list) {
    let counts: TestCounts | null = null;
    let run = newRun();
    const previous = { stdout: '', stderr: '' };

    const record = (method: string, owner: string, status: TestStatus) => {
      const isImport = owner.startsWith('unittest.loader.');
      const isFile = isImport || /^(setUp|tearDown)(Class|Module)$/.test(method);
      const suite = owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner;
      const parts = isImport ? [owner.split('.').slice(3).join('.') || method] : isFile ? [suite] : [suite, method];

      const test = run.tests.get(parts.join()) ?? list.add(parts, status, isFile);
      if (!list.isFull) run.tests.set(parts.join(), test);
      if (isFile && !isImport) run.uncounted.add(test);
      if (test.status !== 'failed') test.status = status;
      return test;
    };

    const readProgress = (line: string) => {
      const [, isSubtest, method, owner] = TEST.exec(line) ?? [];
      if (method !== undefined && owner !== undefined) run.current = { method, owner, isSubtest: Boolean(isSubtest) };
      const outcome = OUTCOME.exec(line)?.[1];
      if (run.current === undefined || outcome === undefined) return;

      // Failures are taken from their headings, which also say which of these lines a test printed.
      const isSkipped = outcome === 'skipped' || outcome === 'expected failure';
      if (isSkipped && run.current.isSubtest) run.skippedSubtests++;
      record(run.current.method, run.current.owner, isSkipped && !run.current.isSubtest ? 'skipped' : 'passed');
      run.current = undefined;
    };

    const readFailure = (line: string, kind: string) => {
      const [, , method, owner] = TEST.exec(line.slice(kind.length + 2)) ?? [];
      if (method === undefined || owner === undefined) return;

      const test = record(method, owner, 'failed');
      if (run.failed.has(test)) run.repeats[kind === 'ERROR' ? 'errors' : 'failures']++;
      else if (!list.isFull) run.failed.add(test);
    };

    const finish = (ran: number, line: string) => {
      const stated = (label: string) => Number(new RegExp(`[(,] ?${label}=(\\d+)`).exec(line)?.[1] ?? 0);
      const failures = Math.max(0, stated('failures') + stated('unexpected successes') - run.repeats.failures);
      const errors = Math.max(0, stated('errors') - run.repeats.errors);
      const total = ran + run.uncounted.size;
      // Without `-v`, nothing tells a skipped subtest from a skipped test.
      const skips = stated('skipped') + stated('expected failures') - run.skippedSubtests;
      const skipped = Math.max(0, Math.min(skips, total - failedTests({ failures, errors })));

      counts = addTestCounts([counts, { run: total, failures, errors, skipped }]);
      run = newRun();
    };

    return {
      read(line, stream) {
        if (line === '') return;
        const before = previous[stream];
        previous[stream] = line;

        const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(before)?.[1];
        const kind = /^={70}$/.test(before) ? FAILURE.exec(line)?.[1] : undefined;
        if (ran !== undefined && /^(OK|FAILED|NO TESTS RAN)( \(|$)/.test(line)) finish(Number(ran), line);
        else if (kind !== undefined) readFailure(line, kind);
        else if (line.startsWith('UNEXPECTED SUCCESS: ')) readFailure(line, 'UNEXPECTED SUCCESS');
        else if (run.failed.size === 0 && (run.current === undefined || run.stream === stream)) {
          run.stream = stream;
          readProgress(line);
        }
      },

      end: () => list.results(counts),
    };
  },
};

interface Run {
  tests: Map<string, NamedTest>;
  failed: Set<NamedTest>;
  /** Classes and modules whose set-up failed or skipped. "Ran 3 tests" leaves them out. */
  uncounted: Set<NamedTest>;
  repeats: { failures: number; errors: number };
  skippedSubtests: number;
  /** The test whose outcome is still to come, and the stream on which it will. */
  current?: { method: string; owner: string; isSubtest: boolean } | undefined;
  stream?: string;
}

function newRun(): Run {
  const repeats = { failures: 0, errors: 0 };
  return { tests: new Map(), failed: new Set(), uncounted: new Set(), repeats, skippedSubtests: 0 };
}
