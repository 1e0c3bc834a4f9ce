import type { NamedTest } from '../test-names.ts';
import { countTests } from '../test-results.ts';
import type { Runner } from './runner.ts';
import { Summary, summed } from './summary.ts';

const RESULT = /^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored(?:; (\d+) measured)?/;
const DOCTEST = / (?:- )?\(line \d+\)(?: - compile(?: fail)?)?$/;
const DOCTESTS = '';
const MOST_PROGRAMS = 10_000;

/** The run of one test program. */
interface Program {
  expected: number;
  /** By the name as printed, in which a doctest still has its line number. */
  tests: Map<string, NamedTest>;
  hasDoctests: boolean;
}

/** Cargo names each test program on stderr, and the program lists its tests on stdout. They are paired by their order. */
export const cargo: Runner = {
  name: 'Cargo',
  command: /^cargo (?:\+\S+ )?(?:test|t|nextest run)(?: |$)/,

  open(list) {
    const summary = new Summary([RESULT, summed]);
    const labels: string[] = [];
    const programs: Program[] = [];
    let program: Program | undefined;
    let section: 'tests' | 'output' | 'failures' | 'successes' = 'tests';
    let running: string | undefined;

    const record = (printed: string, status: NamedTest['status']) => {
      const title = printed.replace(/ - (should panic|compile( fail)?)$/, '');
      if (program === undefined || list.isFull) return;

      const test = program.tests.get(title) ?? list.add([title.replace(DOCTEST, '')], status);
      test.status = status;
      program.tests.set(title, test);
      program.hasDoctests ||= DOCTEST.test(title);
    };

    const readTest = (line: string) => {
      // With `--nocapture`, what a test prints can come between its name and its outcome.
      const dots = line.startsWith('test ') ? line.indexOf(' ... ') : -1;
      if (dots !== -1) running = line.slice('test '.length, dots);
      const outcome = /^(ok|FAILED|ignored)(?:$|, | <)/.exec(dots === -1 ? line : line.slice(dots + 5))?.[1];
      if (running === undefined || outcome === undefined) return;

      record(running, outcome === 'ok' ? 'passed' : outcome === 'FAILED' ? 'failed' : 'skipped');
      running = undefined;
    };

    return {
      isQuoting: (stream) => stream === 'stdout' && section === 'output',

      read(line, stream) {
        const label = /^ {3}Doc-tests \S+$/.test(line) ? DOCTESTS : labelIn(line);
        if (label !== undefined && labels.length < MOST_PROGRAMS) labels.push(label);
        if (stream === 'stderr') return;

        if (line === 'failures:' || line === 'successes:') section = line === 'failures:' ? 'failures' : 'successes';
        else if (section !== 'tests' && /^---- .* stdout ----$/.test(line)) section = 'output';
        if (section === 'output') return;

        const expected = /^running (\d+) tests?$/.exec(line)?.[1];
        const total = RESULT.exec(line)
          ?.slice(1)
          .reduce((sum, count) => sum + Number(count ?? 0), 0);
        if (expected !== undefined && programs.length < MOST_PROGRAMS) {
          program = { expected: Number(expected), tests: new Map(), hasDoctests: false };
          programs.push(program);
          section = 'tests';
        } else if (total !== undefined && total === (program?.expected ?? total)) {
          summary.read(line);
          [program, section, running] = [undefined, 'tests', undefined];
        } else if (section === 'failures' && line.startsWith('    ')) record(line.slice(4), 'failed');
        else if (section === 'tests') readTest(line);
      },

      end() {
        let next = 0;
        for (const { tests, hasDoctests } of programs) {
          // A crate's doctests can take several runs, and their names hold their files.
          if (hasDoctests && labels[next] !== DOCTESTS) continue;
          const label = labels[next++];
          if (label && !hasDoctests) for (const test of tests.values()) test.name = `${label} > ${test.name}`;
        }

        // A program with a harness of its own lists nothing, which leaves the pairs in doubt.
        const isPaired = labels.length === 0 || next === labels.length;
        const results = list.results(summary.counts ?? (programs.length > 0 ? countTests([]) : null));
        return isPaired || results === null
          ? results
          : list.results(
              results.counts,
              list.tests.filter(({ status }) => status === 'failed'),
            );
      },
    };
  },
};

/** "Running unittests src/lib.rs (target/debug/deps/sums-ecd90ae6b2807d0f)" gives "sums". */
function labelIn(line: string): string | undefined {
  if (!line.startsWith('     Running ') || line.includes(' --crate-name ')) return undefined;
  return /[\\/](?:deps|examples|out)[\\/]([\w-]+)-[0-9a-f]{16}\b/.exec(line)?.[1];
}
