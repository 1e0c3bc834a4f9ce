import { addTestCounts, type TestCounts } from './test-counts.ts';

type Field = keyof TestCounts | 'passed';
type Tally = Partial<Record<Field, number>>;

interface Rule {
  runner: string;
  line: RegExp;
  /** What the line adds to its runner's counts. */
  count(match: RegExpExecArray): Tally;
}

const WORDS: [RegExp, Field][] = [
  [/^(passed|passing|succeeded|xpassed|flaky)$/, 'passed'],
  [/^(failed|failing|fail|failures?)$/, 'failures'],
  [/^(errors?|cancelled)$/, 'errors'],
  [/^(skipped|skips?|pending|todo|ignored|xfailed)$/, 'skipped'],
  [/^(total|tests?|runs?|examples?)$/, 'run'],
];

/** "2 passed, 1 test failed" */
const numberFirst = ({ input }: RegExpExecArray) =>
  tally(input.matchAll(/(?<!\d)(?<number>\d+) (?:tests? (?=passed|failed))?(?<word>[a-z]+)/gi));
/** "Failures: 1", "errors=2", "fail 3" */
const wordFirst = ({ input }: RegExpExecArray) =>
  tally(input.matchAll(/(?<!expected )\b(?<word>[a-z]+)[:= ] *(?<number>\d+)/gi));

/** For a line that lists every outcome, so that their sum is the total. */
const summed = (match: RegExpExecArray): Tally => {
  const { passed = 0, failures = 0, errors = 0, skipped = 0 } = numberFirst(match);
  return { run: passed + failures + errors + skipped, failures, errors, skipped };
};

const GENERIC = 'generic';

/** The first rule that fits a line reads it. */
const RULES: Rule[] = [
  { runner: 'node', line: /^[#ℹ] (tests|fail|cancelled|skipped|todo) +\d+$/, count: wordFirst },
  { runner: 'jest', line: /^Tests: +\d+ .*\btotal$/, count: numberFirst },
  { runner: 'vitest', line: /^ *Tests +\d+ [a-z].*\(\d+\)$/, count: summed },
  { runner: 'mocha', line: /^ +\d+ (passing \(\w+\)|failing|pending)$/, count: summed },
  {
    runner: 'pytest',
    line: /^(=+ )?\d+ (passed|failed|errors?|skipped|xfailed|xpassed)\b.* in [\d.]+ ?s/,
    count: summed,
  },
  { runner: 'unittest', line: /^Ran \d+ tests? in /, count: numberFirst },
  { runner: 'unittest', line: /^(OK|FAILED) \([a-z ]+=\d.*\)$/, count: wordFirst },
  {
    runner: 'go',
    line: /^--- (PASS|FAIL|SKIP): \S+ \(/,
    count: ([, outcome]) => ({ run: 1, failures: Number(outcome === 'FAIL'), skipped: Number(outcome === 'SKIP') }),
  },
  { runner: 'cargo', line: /^test result: (ok|FAILED)\. \d+ passed;/, count: summed },
  // Each class gets a line of its own too, which goes on with "Time elapsed".
  {
    runner: 'maven',
    line: /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/,
    count: wordFirst,
  },
  { runner: 'gradle', line: /^\d+ tests? completed, \d+ /, count: numberFirst },
  { runner: 'dotnet', line: /^((Passed|Failed|Skipped)! +- Failed: +\d+|Test summary: total: \d+)/, count: wordFirst },
  {
    runner: 'ctest',
    line: /^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$/,
    count: ([, failures = '0', run]) => ({ run: Number(run), failures: Number(failures) }),
  },
  {
    runner: 'gtest',
    line: /^\[=+\] (\d+) tests? from \d+ test (suite|case)s? ran\./,
    count: ([, run]) => ({ run: Number(run) }),
  },
  {
    runner: 'gtest',
    line: /^\[ +(FAILED|SKIPPED) +\] (\d+) tests?, listed below/,
    count: ([, outcome, number]) => ({ [outcome === 'FAILED' ? 'failures' : 'skipped']: Number(number) }),
  },
  { runner: 'rspec', line: /^\d+ examples?, \d+ failures?/, count: numberFirst },
  { runner: 'minitest', line: /^\d+ (runs|tests), \d+ assertions, \d+ failures/, count: numberFirst },
  { runner: GENERIC, line: /^\W*([a-z][a-z ]*: *)?\d+ (tests? )?passed[,;|] *\d+ (tests? )?failed\b/i, count: summed },
  { runner: GENERIC, line: /^\W*([a-z][a-z ]*: *)?\d+ (tests? )?failed[,;|] *\d+ (tests? )?passed\b/i, count: summed },
];

/** Adds up the summary lines of common test runners, as the output streams by. */
export class SummaryReader {
  readonly #byRunner = new Map<string, TestCounts | null>();

  /** `line` has no terminal escapes. */
  read(line: string): void {
    const text = line.trimEnd();
    // These count files, in the same words.
    if (/^\s*Test (Suites|Files)\b/.test(text)) return;

    for (const { runner, line: pattern, count } of RULES) {
      const match = pattern.exec(text);
      if (match === null) continue;

      const { run = 0, failures = 0, errors = 0, skipped = 0 } = count(match);
      this.#byRunner.set(
        runner,
        addTestCounts([this.#byRunner.get(runner) ?? null, { run, failures, errors, skipped }]),
      );
      return;
    }
  }

  /** Null when no line was recognised. */
  get counts(): TestCounts | null {
    const counted = new Map(this.#byRunner);
    // CTest repeats the output of the programs that it counts.
    if (counted.has('ctest')) counted.delete('gtest');
    if (counted.size > 1) counted.delete(GENERIC);
    return addTestCounts([...counted.values()]);
  }
}

function tally(pairs: Iterable<RegExpExecArray>): Tally {
  const counts: Tally = {};
  for (const { groups } of pairs) {
    const field = WORDS.find(([word]) => word.test(groups?.word?.toLowerCase() ?? ''))?.[1];
    if (field !== undefined) counts[field] = (counts[field] ?? 0) + Number(groups?.number);
  }
  return counts;
}
