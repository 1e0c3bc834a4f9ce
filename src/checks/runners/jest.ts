import type { NamedTest } from '../test-names.ts';
import type { TestStatus } from '../test-results.ts';
import type { Runner } from './runner.ts';
import { none, numberFirst, Summary } from './summary.ts';

const MARKS: Record<string, TestStatus> = { '✓': 'passed', '√': 'passed', '✕': 'failed', '×': 'failed' };
const DEEPEST = 100;

/** Jest lists every test with `--verbose`, or if there is one file. Otherwise it names only those that failed. */
export const jest: Runner = {
  name: 'Jest',
  command: /^(?:jest|(?:react-scripts|craco) test)(?: |$)/,

  open(list) {
    const summary = new Summary(
      [/^Tests: +\d+ .*\btotal$/, numberFirst],
      [/^No tests found, exiting with code \d$/, none],
    );
    /** The file whose results are being printed: first the tree of its tests, then the details. */
    let file: { path: string; stream: string; isInTree: boolean; failed: Map<string, NamedTest> } | undefined;
    let isRepeating = false;
    const suites: string[] = [];

    return {
      read(line, stream) {
        if (summary.read(line)) [file, isRepeating] = [undefined, false];
        isRepeating ||= line === 'Summary of all failing tests';
        if (isRepeating) return;

        const heading = /^(?:(?:PASS|FAIL) | (?:PASS|FAIL) {2})(.*\.\w+)(?: \(\d[^()]*\))?$/.exec(line)?.[1];
        if (heading !== undefined && !heading.includes(' > ')) {
          file = { path: heading.trim().replace(/ +/g, ' '), stream, isInTree: true, failed: new Map() };
          suites.length = 0;
          return;
        }
        if (file?.stream !== stream) return;

        const text = line.trimStart();
        const depth = (line.length - text.length) / 2 - 1;
        const { path, failed } = file;
        const fail = (parts: string[]) => {
          const test = list.add([path, ...parts], 'failed', parts.length === 0);
          if (!list.isFull) failed.set(parts.join(' › '), test);
        };

        if (line.startsWith('  ● ')) {
          file.isInTree = false;
          const title = text === '● Test suite failed to run' ? '' : text.slice(2);
          if (title !== 'Console' && !failed.has(title)) fail(title === '' ? [] : title.split(' › '));
          return;
        }
        file.isInTree &&= line !== '';
        if (!file.isInTree || !Number.isInteger(depth) || depth < 0 || depth > Math.min(suites.length, DEEPEST)) return;

        suites.length = depth;
        const [, mark, title = ''] = /^([✓√✕×]|○ skipped|✎ todo) (.*)$/.exec(text) ?? [];
        const parts = [...suites, title.replace(/ \(\d[\d.]* ?m?s\)$/, '')].flatMap((part) => part.split(' › '));
        if (mark === undefined) suites.push(text);
        else if (MARKS[mark] === 'failed') fail(parts);
        else list.add([path, ...parts], MARKS[mark] ?? 'skipped');
      },

      end: () => list.results(summary.counts),
    };
  },
};
