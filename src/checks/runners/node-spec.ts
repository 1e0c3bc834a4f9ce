import { failedTests } from '../test-counts.ts';
import type { NamedTest } from '../test-names.ts';
import { isScriptPath, NODE_TEST } from './node.ts';
import type { Runner } from './runner.ts';
import { Summary, wordFirst } from './summary.ts';

const INDENT = 2;
const DEEPEST = 100;

/**
 * node:test's spec reporter, which is its default from Node 23. It prints a suite and a test that has subtests alike, so
 * neither is listed unless it fails by itself.
 */
export const nodeSpec: Runner = {
  name: 'node:test (spec)',
  command: NODE_TEST,

  open(list) {
    const summary = new Summary([/^ℹ (tests|fail|cancelled|skipped|todo) \d+$/, wordFirst]);
    const groups: { title: string; hasFailure: boolean }[] = [];
    /** Failures that the list at the end has yet to repeat, by title. Those that it leaves out were printed by a test. */
    const unconfirmed = new Map<string, NamedTest[]>();
    const printed = new Set<NamedTest>();
    let section: 'tests' | 'summary' | 'failures' = 'tests';
    let previous = '';
    /** The failure whose error is being printed. */
    let explained: NamedTest | undefined;
    const totals = { suites: 0, groups: 0, failedGroups: 0, listedGroups: 0 };

    const add = (title: string, status: NamedTest['status'], isFile: boolean) => {
      const test = list.add([...groups.map((group) => group.title), title], status, isFile);
      if (status !== 'failed' || list.isFull) return;

      printed.add(test);
      if (!unconfirmed.get(title)?.push(test)) unconfirmed.set(title, [test]);
    };

    const readResult = (mark: string, text: string, depth: number) => {
      const { title, hasDuration, hasNote } = partsOf(text);
      const group = groups[depth];
      if (mark === '▶' && !hasDuration) {
        if (depth === groups.length) groups.push({ title, hasFailure: false });
        return;
      }
      if (group === undefined ? depth !== groups.length || (mark === '✔' && !hasDuration) : group.title !== title)
        return;

      const status = hasNote || mark === '﹣' || mark === '⚠' ? 'skipped' : mark === '✖' ? 'failed' : 'passed';
      groups.length = depth;
      if (status === 'failed') for (const outer of groups) outer.hasFailure = true;
      if (group === undefined) return add(title, status, depth === 0 && isScriptPath(title));

      totals.groups++;
      if (status !== 'failed') return;
      totals.failedGroups++;
      if (group.hasFailure) return;
      totals.listedGroups++;
      add(title, status, true);
    };

    return {
      read(line, stream) {
        if (stream === 'stderr' || line === '') return;
        const before = previous;
        previous = line;

        if (/^ℹ tests \d+$/.test(line)) section = 'summary';
        if (section === 'summary') {
          groups.length = 0;
          summary.read(line);
          totals.suites += Number(/^ℹ suites (\d+)$/.exec(line)?.[1] ?? 0);
          if (!/^ℹ [a-z]+ \d+$/.test(line)) section = 'tests';
          return;
        }
        if (line === '✖ failing tests:') {
          section = 'failures';
          return;
        }

        // A suite that throws before it declares a test looks like a test, but for its stack.
        if (explained && /^ +at SuiteContext\./.test(line)) explained.isFile = true;

        const [, indent = '', mark, text = ''] = /^( *)([▶✔✖﹣⚠]) (.*)$/.exec(line) ?? [];
        if (mark === undefined || indent.length > INDENT * DEEPEST) return;
        if (section === 'failures') {
          if (indent !== '') return;
          if (before.startsWith('test at ') || unconfirmed.get(partsOf(text).title)?.length) {
            explained = unconfirmed.get(partsOf(text).title)?.pop();
            if (explained !== undefined) printed.delete(explained);
            return;
          }
          [section, explained] = ['tests', undefined];
        }
        readResult(mark, text, indent.length / INDENT);
      },

      end() {
        const { counts } = summary;
        if (counts === null) return null;

        const tests = list.tests.filter((test) => !printed.has(test));
        const failures = tests.filter(({ status }) => status === 'failed');
        const unlisted = totals.groups - totals.listedGroups;
        if (list.isFull || failures.length + totals.failedGroups - totals.listedGroups < failedTests(counts))
          return { counts, names: null };

        const isWhole = tests.length + unlisted === counts.run + totals.suites;
        return { counts, names: isWhole ? { tests, covers: 'all' } : { tests: failures, covers: 'failures' } };
      },
    };
  },
};

/** "adds (1.5ms) # why it is skipped" */
function partsOf(text: string) {
  const ending = / \(\d[\d.]*ms\)( # |$)/.exec(text) ?? / # (SKIP|TODO)$/.exec(text);
  return { title: text.slice(0, ending?.index), hasDuration: ending !== null, hasNote: Boolean(ending?.[1]) };
}
