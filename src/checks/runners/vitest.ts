import type { Runner } from './runner.ts';
import { none, Summary, summed } from './summary.ts';

/** "file > suite > test", after the name of a project if there is one. */
const FULL_NAME = /^(?:\|[^|]+\| | [^ ]+ {2})?\S+\.\w+ > /;

/** Vitest lists every test with `--reporter=verbose`. Its default reporter gives the full name only of one that failed. */
export const vitest: Runner = {
  name: 'Vitest',
  command: /^vitest(?: |$)/,

  open(list) {
    const summary = new Summary(
      [/^ *Tests +\d+ [a-z].*\(\d+\)$/, summed],
      [/^( +Tests {2}no tests|No test files found, exiting with code \d)$/, none],
    );
    /** A test is named again for each further error. */
    const failed = new Set<string>();
    const sections: Record<string, string | undefined> = {};
    /** What a test prints is headed by its name, and ends with a blank line. */
    const isPrinting = { stdout: false, stderr: false };

    return {
      isQuoting: (stream) => isPrinting[stream],

      read(line, stream) {
        isPrinting[stream] = isPrinting[stream] ? line !== '' : /^std(out|err) \| \S/.test(line);
        if (isPrinting[stream] || summary.read(line)) return;

        sections[stream] = /^⎯+ (\w+ \w+)/.exec(line)?.[1] ?? sections[stream];
        const section = sections[stream];
        if (line.startsWith(' FAIL  ') && section?.startsWith('Failed ')) {
          const name = nameIn(line.slice(' FAIL  '.length).replace(/ \[ \S+ \]$/, ''));
          if (failed.has(name) || list.isFull) return;
          failed.add(name);
          list.add([name], 'failed', section === 'Failed Suites');
          return;
        }

        const [, mark, text = ''] = /^ ([✓↓□]) (.*)$/.exec(line) ?? [];
        if (mark === undefined || !FULL_NAME.test(text)) return;
        const ending = (
          mark === '✓'
            ? /( \d+ms)?( \(retry x\d+\))?( \(repeat x\d+\))?( \d+ MB heap used)?$/
            : /( \d+ms( \[[^[]*\])?)?$/
        ).exec(text);
        const status = mark !== '✓' ? 'skipped' : ending?.[2] ? 'flaky' : 'passed';
        list.add([nameIn(text.slice(0, ending?.index))], status);
      },

      end: () => list.results(summary.counts),
    };
  },
};

/** With colours, a project's name is padded with spaces instead of bars. */
function nameIn(text: string): string {
  return text.replace(/^ (\S+) {2}/, '|$1| ');
}
