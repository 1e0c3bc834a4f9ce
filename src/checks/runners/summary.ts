import { addTestCounts, type TestCounts } from '../test-counts.ts';
import type { Reader } from './runner.ts';

type Field = keyof TestCounts | 'passed';
type Tally = Partial<Record<Field, number>>;

/** `count` says what a line that fits adds to the counts. */
export type SummaryRule = [line: RegExp, count: (match: RegExpExecArray) => Tally];

/** A longer line is no summary, and the patterns need not be quick on it. */
const LONGEST_SUMMARY = 500;

const WORDS: [RegExp, Field][] = [
  [/^(pass|passed|passing|succeeded|flaky)$/, 'passed'],
  [/^(failed|failing|fail|failures?)$/, 'failures'],
  [/^(errors?|cancelled|interrupted)$/, 'errors'],
  [/^(skipped|skips?|pending|todo|ignored|xfailed|xpassed)$/, 'skipped'],
  [/^(total|tests?|runs?|examples?|specs?)$/, 'run'],
];

/** "2 passed, 1 test failed" */
export const numberFirst = ({ input }: RegExpExecArray) =>
  tally(input.matchAll(/(?<!\d)(?<number>\d+) (?:tests? (?=passed|failed|skipped|todo))?(?<word>[a-z]+)/gi));

/** "Failures: 1", "errors=2", "fail 3" */
export const wordFirst = ({ input }: RegExpExecArray) =>
  tally(input.matchAll(/\b(?<word>[a-z]+)[:= ] *(?<number>\d+)/gi));

/** For lines that list every outcome, so that their sum is the total. */
export function summed(match: RegExpExecArray): Tally {
  const { passed = 0, failures = 0, errors = 0, skipped = 0 } = numberFirst(match);
  return { run: passed + failures + errors + skipped, failures, errors, skipped };
}

/** For a line whose pattern names its groups after the counts. */
export const named = ({ groups = {} }: RegExpExecArray): Tally =>
  Object.fromEntries(Object.entries(groups).map(([field, number]) => [field, Number(number ?? 0)]));

/** For a line that says that there are no tests. */
export const none = (): Tally => ({});

/** Adds up a runner's summary lines. The first rule that fits a line reads it. */
export class Summary {
  /** Null until a line fits. */
  counts: TestCounts | null = null;
  readonly #rules: SummaryRule[];

  constructor(...rules: SummaryRule[]) {
    this.#rules = rules;
  }

  /** Whether the line was part of a summary. */
  read(line: string): boolean {
    if (line.length > LONGEST_SUMMARY) return false;

    for (const [pattern, count] of this.#rules) {
      const match = pattern.exec(line);
      if (match === null) continue;

      const { run = 0, failures = 0, errors = 0, skipped = 0 } = count(match);
      this.counts = addTestCounts([this.counts, { run, failures, errors, skipped }]);
      return true;
    }
    return false;
  }
}

/** The reader of a runner whose tests are counted, and not named. */
export function countsOnly(...rules: SummaryRule[]): () => Reader {
  return () => {
    const summary = new Summary(...rules);
    return { read: (line) => summary.read(line), end: () => summary.counts && { counts: summary.counts, names: null } };
  };
}

function tally(pairs: Iterable<RegExpExecArray>): Tally {
  const counts: Tally = {};
  for (const { groups } of pairs) {
    const field = WORDS.find(([word]) => word.test(groups?.word?.toLowerCase() ?? ''))?.[1];
    if (field !== undefined) counts[field] = (counts[field] ?? 0) + Number(groups?.number);
  }
  return counts;
}
