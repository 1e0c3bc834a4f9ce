import type { NamedTest } from '../test-names.ts';
import { countTests, type TestStatus } from '../test-results.ts';
import type { Runner } from './runner.ts';
import { none, Summary, summed } from './summary.ts';

const STATUSES: Record<string, TestStatus> = {
  PASSED: 'passed',
  FAILED: 'failed',
  ERROR: 'failed',
  SKIPPED: 'skipped',
  XFAIL: 'skipped',
  XPASS: 'skipped',
  RERUN: 'flaky',
};
const WORD = `(${Object.keys(STATUSES).join('|')})`;
/** What follows a test's id as it runs: "SKIPPED (why)   [ 50%]". */
const AFTER_ID = new RegExp(`(?:^| )${WORD}(?= \\(| +\\[ *\\d| +[\\d.]+ ?[mun]?s$|$)`);
/** With pytest-xdist, and in the short summary, the word comes first. */
const FROM_WORKER = new RegExp(`^\\[gw\\d+\\](?: \\[[ \\d%/]+\\])? ${WORD} (.+)$`);
const IN_SUMMARY = new RegExp(`^${WORD} (?!\\[\\d+\\] )(.+)$`);
const AFTER_PARAMETERS = new RegExp(`^( (-|<-|${WORD})( |$)|$)`);

export const pytest: Runner = {
  name: 'pytest',
  command: /^(?:pytest|py\.test)(?:-3)?(?: |$)/,
  // The setting outlasts a `-q` in the command, and `-v` serves versions before 8.1, which ignore the setting.
  askForNames: (env) => ({ PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ''} -v -o verbosity_test_cases=1`.trim() }),

  open(list) {
    const summary = new Summary(
      [/^(=+ )?\d+ (passed|failed|errors?|skipped|xfailed|xpassed|deselected|warnings?)\b.* in [\d.]+ ?s/, summed],
      [/^(=+ )?no tests ran in [\d.]+ ?s/, none],
    );
    /** The tests of the current run. pytest can report one several times: as it runs, at its teardown, in the summary. */
    const byId = new Map<string, NamedTest>();
    const reports = new Set<string>();
    /** How many more outcomes pytest counts than there are tests. */
    const repeats = { run: 0, failures: 0, errors: 0, skipped: 0 };
    let skippedFiles = 0;
    let section: 'progress' | 'details' | 'summary' = 'progress';
    let isCaptured = false;
    let running: string | undefined;

    const record = (id: string, word: string, report = word) => {
      const status = STATUSES[word] ?? 'failed';
      if (list.isFull || reports.has(`${report} ${id}`)) return;
      reports.add(`${report} ${id}`);

      const test = byId.get(id);
      if (test === undefined) {
        byId.set(id, list.add([id], status, !id.includes('::')));
        if (!id.includes('::') && status === 'skipped') skippedFiles--;
      } else if (test.status === 'flaky') {
        if (status !== 'passed') test.status = status;
      } else {
        repeats.run++;
        if (test.status === 'skipped' || status === 'skipped') repeats.skipped++;
        else if (test.status === 'failed' && status === 'failed') repeats[word === 'ERROR' ? 'errors' : 'failures']++;
        if (test.status !== 'failed') test.status = status;
      }
    };

    const readProgress = (line: string) => {
      const [, word, id] = FROM_WORKER.exec(line) ?? [];
      if (word !== undefined && id !== undefined) return record(idAtStart(id), word);

      // With `-s`, what the test prints comes between its id and its outcome.
      const hasId = /^[^\s:]+::\S/.test(line);
      if (hasId) running = idAtStart(line);
      const outcome = AFTER_ID.exec(hasId ? line.slice(running?.length) : line);
      if (running === undefined || outcome?.[1] === undefined || (!hasId && outcome.index > 0)) return;
      record(running, outcome[1]);
      running = undefined;
    };

    const readSummary = (line: string) => {
      const [, word, id] = IN_SUMMARY.exec(line) ?? [];
      if (word !== undefined && id !== undefined) return record(idAtStart(id), word);

      const subtest = line.startsWith('SUBFAIL') ? / (?=[^\s:]+::\S)/.exec(line) : null;
      if (subtest !== null) record(idAtStart(line.slice(subtest.index + 1)), 'FAILED', line);
    };

    return {
      isQuoting: (stream) => stream === 'stdout' && isCaptured,

      read(line, stream) {
        if (stream === 'stderr') return;

        if (!isCaptured && summary.read(line)) {
          byId.clear();
          reports.clear();
          section = 'progress';
          running = undefined;
          return;
        }

        const heading = /^=+ (.+) =+$/.exec(line)?.[1];
        if (heading === 'short test summary info') [section, isCaptured] = ['summary', false];
        else if (isCaptured && heading !== undefined && summary.read(line)) [section, isCaptured] = ['progress', false];
        else if (heading !== undefined && /^(FAILURES|ERRORS|PASSES|XFAILURES|warnings summary)$/.test(heading))
          [section, isCaptured] = ['details', false];
        else if (section === 'details') isCaptured ||= /^-+ Captured \w+ \w+ -+$/.test(line);
        else if (section === 'summary') readSummary(line);
        else {
          skippedFiles += Number(
            /^(?:collecting \.\.\. )?collected \d+ items?\b.* \/ (\d+) skipped/.exec(line)?.[1] ?? 0,
          );
          readProgress(line);
        }
      },

      end() {
        const { counts } = summary;
        if (counts === null) return null;

        const once = {
          run: counts.run - repeats.run,
          failures: counts.failures - repeats.failures,
          errors: counts.errors - repeats.errors,
          skipped: counts.skipped - repeats.skipped,
        };
        if (Object.values(once).some((count) => count < 0)) return { counts, names: null };

        // A file that skips itself is counted, and nowhere named.
        const unnamed = Math.max(0, Math.min(skippedFiles, once.skipped - countTests(list.tests).skipped));
        const names =
          list.results({ ...once, run: once.run - unnamed, skipped: once.skipped - unnamed })?.names ?? null;
        return { counts: once, names };
      },
    };
  },
};

/** An id ends at the first space, unless that is among its parameters: `a.py::test_b[c - d] - assert 0`. */
function idAtStart(text: string): string {
  const space = text.indexOf(' ');
  if (space === -1) return text;
  if (!text.slice(text.indexOf('::') + 1, space).includes('[')) return text.slice(0, space);

  // Parameters can hold anything, so the best end is one that closes every bracket and is followed by pytest's own words.
  let depth = 0;
  const ends = [...text.matchAll(/[[\]]/g)].flatMap(({ 0: bracket, index }) => {
    depth += bracket === '[' ? 1 : -1;
    const rest = text.slice(index + 1, index + 20);
    return bracket === ']' && /^( |$)/.test(rest)
      ? { index, isClosed: depth <= 0, fits: AFTER_PARAMETERS.test(rest) }
      : [];
  });
  const end = ends.find(({ isClosed, fits }) => isClosed && fits) ?? ends.find(({ fits }) => fits) ?? ends[0];
  return text.slice(0, end === undefined ? space : end.index + 1);
}
