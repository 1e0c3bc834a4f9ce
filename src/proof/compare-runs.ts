import path from 'node:path';
import type { CheckRun } from '../checks/run-check.ts';
import { failedTests } from '../checks/test-counts.ts';
import type { NamedTest } from '../checks/test-names.ts';
import { groupBy, sumBy } from '../system/collections.ts';

/** How the tests of an earlier run of some checks fared in a later one. A list is null where the runner names too little. */
export interface Comparison {
  fixed: string[] | null;
  broken: string[] | null;
  missing: string[] | null;
  added: string[] | null;
  stillFailing: string[];
  /** Those of `missing` that were failing. */
  missingFailures: string[];
  /** Those of them that are files which did not load. */
  missingFiles: string[];
  /** Null if neither run counted any test. */
  counts: { before: Tally; now: Tally } | null;
}

export interface Tally {
  /** Tests that ran to a result. A file that failed to load is none. */
  ran: number;
  passed: number;
}

export function tallyOf({ tests, names }: CheckRun): Tally {
  if (tests === null) return { ran: 0, passed: 0 };

  const passed = Math.max(0, tests.run - tests.skipped - failedTests(tests));
  const failed = names?.tests.filter(({ status, isFile }) => status === 'failed' && !isFile).length ?? tests.failures;
  return { ran: passed + failed, passed };
}

/** Each pair is one check, earlier and later. Those that run no tests are left out. */
export function compareRuns(pairs: [before: CheckRun, now: CheckRun][]): Comparison {
  const counted = pairs.filter((pair) => pair.some(({ tests }) => tests !== null));
  const each = counted.map(([before, now]) => compareNames(before, now));
  const joined = (list: 'fixed' | 'broken' | 'missing' | 'added') =>
    each.length === 0 || each.some((one) => one[list] === null) ? null : each.flatMap((one) => one[list] ?? []);
  const total = (runs: CheckRun[]): Tally => ({
    ran: sumBy(runs, (run) => tallyOf(run).ran),
    passed: sumBy(runs, (run) => tallyOf(run).passed),
  });

  return {
    fixed: joined('fixed'),
    broken: joined('broken'),
    missing: joined('missing'),
    added: joined('added'),
    stillFailing: each.flatMap(({ stillFailing }) => stillFailing),
    missingFailures: each.flatMap(({ missingFailures }) => missingFailures),
    missingFiles: each.flatMap(({ missingFiles }) => missingFiles),
    counts:
      counted.length === 0
        ? null
        : { before: total(counted.map(([before]) => before)), now: total(counted.map(([, now]) => now)) },
  };
}

export const hasFewerRun = ({ counts }: Comparison): boolean => counts !== null && counts.now.ran < counts.before.ran;

/** Whether tests that ran before have stopped running, and have not merely been given other names. */
export const hasLostTests = (comparison: Comparison): boolean =>
  hasFewerRun(comparison) || comparison.missingFailures.length > 0;

function compareNames(before: CheckRun, now: CheckRun): Omit<Comparison, 'counts'> {
  // A run that reported nothing ran no test, and so has left none out of its list.
  const [first, second] = [before, now].map((run) => (run.tests === null ? 'all' : run.names?.covers));
  const onlyFailures = { missing: null, added: null, missingFailures: [], missingFiles: [] };
  if (first === undefined || second === undefined)
    return { ...onlyFailures, fixed: null, broken: null, stillFailing: [] };

  const [was, is] = [testsThatRan(before), testsThatRan(now)];
  const failing = (tests: Map<string, NamedTest>) => [...tests.keys()].filter((name) => hasFailed(tests.get(name)));
  const stillFailing = failing(is).filter((name) => hasFailed(was.get(name)));
  const newlyFailing = failing(is).filter((name) => !hasFailed(was.get(name)));
  const noLongerFailing = failing(was).filter((name) => !hasFailed(is.get(name)));

  if (first !== 'all' || second !== 'all') {
    const fixed = noLongerFailing.filter((name) => !was.get(name)?.isFile);
    return { ...onlyFailures, fixed, broken: newlyFailing, stillFailing };
  }

  const come = [...is.keys()].filter((name) => !was.has(name));
  const gone = [...was].filter(([name, test]) => !is.has(name) && !isListedByParts(test, come)).map(([name]) => name);
  const unpaired = groupBy(come, stableName);
  const missing = gone.filter(
    (name) => hasFailed(was.get(name)) || unpaired.get(stableName(name))?.pop() === undefined,
  );

  return {
    fixed: noLongerFailing.filter((name) => is.has(name)),
    broken: newlyFailing.filter((name) => was.has(name) || is.get(name)?.isFile),
    missing,
    added: [...unpaired.values()].flat(),
    stillFailing,
    missingFailures: missing.filter((name) => hasFailed(was.get(name))),
    missingFiles: missing.filter((name) => was.get(name)?.isFile),
  };
}

/** A file that did not load is listed by its tests once it does, and so is a test that failed before its subtests. */
function isListedByParts(test: NamedTest, newNames: string[]): boolean {
  if (!hasFailed(test)) return false;
  if (newNames.some((other) => other.startsWith(`${test.name} > `))) return true;
  if (!test.isFile) return false;

  const namesFiles = newNames.every((other) => /^\S+\.(?:py|[cm]?[jt]sx?)(?: > |::)/.test(other));
  return newNames.some((other) => !namesFiles || other.includes(path.posix.basename(test.name)));
}

const hasFailed = (test: NamedTest | undefined) => test?.status === 'failed';

/** By name. The second test of a name is `name (2)`. */
function testsThatRan({ names }: CheckRun): Map<string, NamedTest> {
  const tests = new Map<string, NamedTest>();
  const seen = new Map<string, number>();

  for (const test of names?.tests ?? []) {
    const count = (seen.get(test.name) ?? 0) + 1;
    seen.set(test.name, count);
    if (test.status !== 'skipped') tests.set(count === 1 ? test.name : `${test.name} (${count})`, test);
  }
  return tests;
}

/** What stays of a name when its test moves to another file or suite, or when it holds a date, a port or a random id. */
function stableName(name: string): string {
  return (name.split(/ > |::/).at(-1) ?? name).replace(/[\da-f]+/g, (word) => (/\d/.test(word) ? '0' : word));
}
