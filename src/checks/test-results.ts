import { pathToFileURL } from 'node:url';
import { realPath } from '../system/paths.ts';
import { addTestCounts, failedTests, type TestCounts } from './test-counts.ts';
import type { NamedTest, TestNames } from './test-names.ts';

/** What one runner, or one report, says of its tests. */
export interface TestResults {
  counts: TestCounts;
  names: TestNames | null;
}

export type TestStatus = NamedTest['status'];

const MOST_NAMES = 100_000;
const MOST_CHARACTERS = 32_000_000;

/** Collects the tests that a runner names, in bounded memory. */
export class TestList {
  readonly #rootPrefixes: string[];
  #tests: NamedTest[] = [];
  #characters = 0;
  #isFull = false;

  constructor(root: string) {
    const roots = [...new Set([root, realPath(root)])].sort((a, b) => b.length - a.length);
    this.#rootPrefixes = roots.flatMap((folder) => [`${pathToFileURL(folder).href}/`, `${folder}/`, `${folder}\\`]);
  }

  get tests(): readonly NamedTest[] {
    return this.#tests;
  }

  /** `parts` lead from the file or suite to the test. A reader may go on to correct the test that it gets back. */
  add(parts: string[], status: TestStatus, isFile = false): NamedTest {
    const joined = parts.filter((part) => part !== '').join(' > ');
    const name = this.#rootPrefixes.reduce((text, prefix) => text.replaceAll(prefix, ''), joined);
    // A copy, since a slice of a string keeps all of that string in memory.
    const test: NamedTest = { name: Buffer.from(name).toString(), status, ...(isFile && { isFile }) };

    this.#characters += name.length;
    this.#isFull ||= this.#tests.length >= MOST_NAMES || this.#characters > MOST_CHARACTERS;
    if (this.#isFull) this.#tests = [];
    else this.#tests.push(test);
    return test;
  }

  /** True once there were too many names. They are all dropped, and the counts stand alone. */
  get isFull(): boolean {
    return this.#isFull;
  }

  /** The counts, with as many of the names as they bear out. */
  results(counts: TestCounts | null, tests = this.tests): TestResults | null {
    return counts && { counts, names: this.#isFull ? null : namesThatAgree(tests, counts) };
  }
}

export function countTests(tests: readonly NamedTest[]): TestCounts {
  const count = (status: TestStatus) => tests.filter((test) => test.status === status).length;
  return { run: tests.length, failures: count('failed'), errors: 0, skipped: count('skipped') };
}

/** The names cover no more than those of the part that has the fewest. */
export function addTestResults(results: readonly (TestResults | null)[]): TestResults | null {
  const known = results.filter((result) => result !== null);
  const counts = addTestCounts(known.map((result) => result.counts));
  if (counts === null) return null;

  const tests = known.flatMap(({ names }) => names?.tests ?? []);
  if (known.some(({ names }) => names === null) || tests.length > MOST_NAMES) return { counts, names: null };
  return { counts, names: { tests, covers: known.every(({ names }) => names?.covers === 'all') ? 'all' : 'failures' } };
}

function namesThatAgree(tests: readonly NamedTest[], counts: TestCounts): TestNames | null {
  // Some runners count a file that did not load as a test, and some do not.
  const [least, most] = [countTests(tests.filter((test) => !test.isFile)), countTests(tests)];
  const agrees = (count: (of: TestCounts) => number) => count(least) <= count(counts) && count(counts) <= count(most);

  if (!agrees(failedTests)) return null;
  if (agrees(({ skipped }) => skipped) && agrees((of) => of.run - of.skipped - failedTests(of)))
    return { tests: [...tests], covers: 'all' };
  return { tests: tests.filter(({ status }) => status === 'failed' || status === 'flaky'), covers: 'failures' };
}
