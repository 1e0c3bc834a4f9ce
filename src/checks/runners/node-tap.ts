import type { NamedTest } from '../test-names.ts';
import { isScriptPath, NODE_TEST } from './node.ts';
import type { Runner } from './runner.ts';
import { Summary, wordFirst } from './summary.ts';

const INDENT = 4;
const DEEPEST = 100;

/** node:test's TAP reporter, which is its default up to Node 22, and others that write TAP with the same summary. */
export const nodeTap: Runner = {
  name: 'node:test',
  command: NODE_TEST,

  open(list) {
    const summary = new Summary([/^# (tests|fail|cancelled|skipped|todo) +\d+$/, wordFirst]);
    const suites = new Set<NamedTest>();
    const titles: string[] = [];
    let last: NamedTest | undefined;
    /** The line that will close the block of details below a result. */
    let detailsEnd: string | undefined;
    /** node:test turns what a test prints into comments, which can look like its summary. That follows the plan. */
    let isBeforePlan = false;
    let isInSummary = false;

    const readDetail = (line: string, end: string) => {
      if (line === end) detailsEnd = undefined;
      if (last === undefined || !line.startsWith(end.slice(0, -3))) return;

      const detail = line.slice(end.length - 3);
      if (detail === "type: 'suite'") {
        last.isFile = true;
        suites.add(last);
      }
      // A suite is listed only for a failure of its own, such as a hook's.
      if (last.status === 'failed' && /^failureType: '(?!subtestsFailed)/.test(detail)) suites.delete(last);
    };

    return {
      isQuoting: (stream) => stream === 'stdout' && detailsEnd !== undefined,

      read(line, stream) {
        if (stream === 'stderr') return;
        if (detailsEnd !== undefined) return readDetail(line, detailsEnd);

        const text = line.trimStart();
        const depth = (line.length - text.length) / INDENT;
        if (text === '---' && last !== undefined) {
          detailsEnd = line.replace('---', '...');
          return;
        }

        last = undefined;
        if (/^TAP version \d+$/.test(line)) isBeforePlan = true;
        else if (/^1\.\.\d+$/.test(line)) isBeforePlan = false;

        isInSummary = !isBeforePlan && (isInSummary ? /^# [a-z]+ +\d+$/ : /^# tests \d+$/).test(line);
        if (isInSummary) summary.read(line);
        if (!Number.isInteger(depth) || depth > DEEPEST) return;

        if (text.startsWith('# Subtest: ')) titles[depth] = unescaped(text.slice('# Subtest: '.length));
        const [, not, description = ''] = /^(not )?ok \d+ (?:- )?(.*)$/.exec(text) ?? [];
        if (description === '' || !isBeforePlan) return;

        const [title = '', directive] = description.split(/ # (SKIP|TODO|EXPECTED FAILURE)\b/i);
        const status = directive ? 'skipped' : not ? 'failed' : 'passed';
        const isFile = depth === 0 && isScriptPath(title);
        last = list.add([...titles.slice(0, depth).filter(Boolean), unescaped(title)], status, isFile);
        if (list.isFull) suites.clear();
      },

      end: () =>
        list.results(
          summary.counts,
          list.tests.filter((test) => !suites.has(test)),
        ),
    };
  },
};

function unescaped(title: string): string {
  return title.replace(/\\([\\#])/g, '$1');
}
