import type { Runner } from './runner.ts';
import { none, Summary, summed } from './summary.ts';

const DEEPEST = 100;
/** A line of a stack trace or of an object that a test printed, which is indented like the title of a suite. */
const PRINTED = /^(at .*[\d)]$|[\]}]|\w+: .*[\d'"\]}]$)|[,[{]$/;

/** The spec reporter, which is the default, lists every test. Most of the others name only those that failed. */
export const mocha: Runner = {
  name: 'Mocha',
  command: /^(?:_?mocha|ts-mocha|hardhat test)(?: |$)/,

  open(list) {
    const summary = new Summary(
      [/^ {2}\d+ (passing \(\w+\)|failing|pending)$/, summed],
      [/^Error: No test files found\b/, none],
    );
    const suites: string[] = [];
    let isSuiteEmpty = false;
    let hasTests = false;
    let wasBlank = false;
    /** The numbered list after the summary. A title takes a line for each suite, and ends with a colon. */
    const failures: { next: number; last: number; title: string[] } = { next: 1, last: 0, title: [] };

    const readFailure = (line: string) => {
      const start = `  ${failures.next}) `;
      if (failures.title.length === 0 && !line.startsWith(start)) return;

      failures.title.push(failures.title.length === 0 ? line.slice(start.length) : line.trimStart());
      if (!line.endsWith(':') && failures.title.length < DEEPEST) return;

      const title = failures.title.pop()?.slice(0, -1) ?? '';
      const isHook = /^"(before|after) (all|each)" hook\b/.test(title);
      list.add(isHook && failures.title.length > 0 ? failures.title : [...failures.title, title], 'failed', isHook);
      failures.title = [];
      failures.next++;
    };

    const readTree = (line: string) => {
      const text = line.trimStart();
      const depth = (line.length - text.length) / 2 - 1;
      // Mocha prints no suite without tests, so what breaks the shape of the tree was printed by a test.
      if (!Number.isInteger(depth) || depth < 0 || depth > Math.min(suites.length, DEEPEST)) return;
      if (isSuiteEmpty && depth < suites.length) return;

      const [, mark, title = ''] = /^([✔✓√-]|\d+\)) (.*)$/.exec(text) ?? [];
      if (mark === undefined && PRINTED.test(text)) return;

      suites.length = depth;
      isSuiteEmpty = mark === undefined;
      hasTests ||= mark !== undefined;
      if (mark === undefined) suites.push(text);
      else if (mark === '-') list.add([...suites, title], 'skipped');
      else if (!mark.endsWith(')')) list.add([...suites, title.replace(/ \(\d+ms\)$/, '')], 'passed');
    };

    return {
      read(line, stream) {
        if (summary.read(line)) {
          Object.assign(failures, { next: 1, last: Number(/(\d+) failing$/.exec(line)?.[1] ?? 0), title: [] });
          hasTests = false;
        } else if (stream === 'stderr') return;
        else if (failures.next <= failures.last) readFailure(line);
        // A run starts with two blank lines, so what came before them was no suite.
        else if (line === '' && wasBlank && !hasTests) [suites.length, isSuiteEmpty] = [0, false];
        else readTree(line);
        wasBlank = line === '';
      },

      end: () => list.results(summary.counts),
    };
  },
};
