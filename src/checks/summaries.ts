import { addTestCounts, type TestCounts } from './test-counts.ts';

type Field = keyof TestCounts | 'passed';
type Tally = Partial<Record<Field, number>>;

/** `count` says what a line that fits adds to its runner's counts. */
type Rule = [runner: string, line: RegExp, count: (match: RegExpExecArray) => Tally];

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

/** For a line whose pattern names its groups after the counts. */
const named = ({ groups = {} }: RegExpExecArray): Tally =>
  Object.fromEntries(Object.entries(groups).map(([field, number]) => [field, Number(number ?? 0)]));

const GENERIC = 'generic';

/** The first rule that fits a line reads it. */
const RULES: Rule[] = [
  ['node', /^[#ℹ] (tests|fail|cancelled|skipped|todo) +\d+$/, wordFirst],
  ['jest', /^Tests: +\d+ .*\btotal$/, numberFirst],
  ['vitest', /^ *Tests +\d+ [a-z].*\(\d+\)$/, summed],
  ['mocha', /^ +\d+ (passing \(\w+\)|failing|pending)$/, summed],
  ['pytest', /^(=+ )?\d+ (passed|failed|errors?|skipped|xfailed|xpassed)\b.* in [\d.]+ ?s/, summed],
  ['unittest', /^Ran \d+ tests? in /, numberFirst],
  ['unittest', /^(OK|FAILED) \([a-z ]+=\d.*\)$/, wordFirst],
  ['go', /^--- PASS: \S+ \(/, () => ({ run: 1 })],
  ['go', /^--- FAIL: \S+ \(/, () => ({ run: 1, failures: 1 })],
  ['go', /^--- SKIP: \S+ \(/, () => ({ run: 1, skipped: 1 })],
  ['cargo', /^test result: (ok|FAILED)\. \d+ passed;/, summed],
  // Each class gets a line of its own too, which goes on with "Time elapsed".
  ['maven', /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/, wordFirst],
  ['gradle', /^\d+ tests? completed, \d+ /, numberFirst],
  ['dotnet', /^((Passed|Failed|Skipped)! +- Failed: +\d+|Test summary: total: \d+)/, wordFirst],
  ['ctest', /^\d+% tests passed(?:, (?<failures>\d+) tests? failed)? out of (?<run>\d+)$/, named],
  ['gtest', /^\[=+\] (?<run>\d+) tests? from \d+ test (suite|case)s? ran\./, named],
  ['gtest', /^\[ +FAILED +\] (?<failures>\d+) tests?, listed below/, named],
  ['gtest', /^\[ +SKIPPED +\] (?<skipped>\d+) tests?, listed below/, named],
  ['rspec', /^\d+ examples?, \d+ failures?/, numberFirst],
  ['minitest', /^\d+ (runs|tests), \d+ assertions, \d+ failures/, numberFirst],
  [GENERIC, /^\W*([a-z][a-z ]*: *)?\d+ (tests? )?passed[,;|] *\d+ (tests? )?failed\b/i, summed],
  [GENERIC, /^\W*([a-z][a-z ]*: *)?\d+ (tests? )?failed[,;|] *\d+ (tests? )?passed\b/i, summed],
];

/** Adds up the summary lines of common test runners, as the output streams by. */
export class SummaryReader {
  readonly #byRunner = new Map<string, TestCounts | null>();

  /** `line` has no terminal escapes. */
  read(line: string): void {
    const text = line.trimEnd();
    // These count files, in the same words.
    if (/^\s*Test (Suites|Files)\b/.test(text)) return;

    for (const [runner, pattern, count] of RULES) {
      const match = pattern.exec(text);
      if (match === null) continue;

      const { run = 0, failures = 0, errors = 0, skipped = 0 } = count(match);
      const earlier = this.#byRunner.get(runner) ?? null;
      this.#byRunner.set(runner, addTestCounts([earlier, { run, failures, errors, skipped }]));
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
