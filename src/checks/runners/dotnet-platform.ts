import { dotnet } from './dotnet.ts';
import type { Runner } from './runner.ts';
import { Summary, wordFirst } from './summary.ts';

const TEST = /^(passed|failed|skipped) (?:\(canceled\) )?(\S.*)$/;
const DURATION = / \(\d[\d dhms]*s\)$/;

/**
 * Microsoft.Testing.Platform, which `dotnet test` can use in place of VSTest. It names the tests that failed or were
 * skipped, and with `--output Detailed` also those that passed.
 */
export const dotnetPlatform: Runner = {
  name: 'Microsoft.Testing.Platform',
  command: dotnet.command,

  open(list) {
    /** Each count has a line of its own, below a list of the test projects if there are several. */
    const counts = new Summary([/^ {2}(total|failed|skipped): \d+$/, wordFirst]);
    let isInSummary = false;

    return {
      read(line, stream) {
        if (stream === 'stderr') return;
        if (line.startsWith('Test run summary: ')) isInSummary = true;
        else if (/^\S|^ {2}duration: /.test(line)) isInSummary = false;
        if (isInSummary) counts.read(line);

        const [, outcome, title = ''] = TEST.exec(line) ?? [];
        const name = title.replace(DURATION, '');
        // Only a skipped test may lack a duration.
        if (outcome === 'skipped') list.add([name], outcome);
        else if (name !== title) list.add([name], outcome === 'passed' ? outcome : 'failed');
      },

      end: () => list.results(counts.counts),
    };
  },
};
