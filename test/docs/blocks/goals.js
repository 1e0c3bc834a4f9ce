import { expect } from 'vitest';
import { addRemote, installGh } from '../../support/gh.js';
import { FIX, FIX_AND_ANSWER, SUM_CHECK, sandbox } from '../../support/sandbox.js';
import { copyOfExample, runConsole, runShell } from '../shell.js';

function project() {
  const box = sandbox({ config: { verify: [SUM_CHECK] } });
  box.worker(`${FIX} if (/Also log/.test(prompt())) write('src/log.js', ''); answer();`);
  return box;
}

export const GOALS = [
  [
    'README.md#agentctl sh',
    async (script) => {
      const box = project();
      const [gh, remote] = [installGh(box), addRemote(box)];

      await runShell(box, script);

      const [{ headRefName: head }] = gh.pullRequests();
      expect(remote('diff', '--name-only', 'main', head)).toBe('src/log.js\nsrc/sum.js');
      expect(box.git('status', '--short', '--ignored')).toBe('');
    },
  ],
  [
    'README.md#the-proof console',
    async (session) => {
      const box = copyOfExample('paginate');
      box.write('agentctl.config.json', '{}');
      box.git('init');
      box.commit();
      box.worker(`write('src/paginate.js', fs.readFileSync('src/paginate.js', 'utf8').replace('floor', 'ceil'));
        print({ event: 'usage', input: 11_000, output: 1400, costUsd: 0.12 });
        answer({ summary: 'Rounded the page count up.', modifiedFiles: ['src/paginate.js'] });`);

      const { shown, printed } = await runConsole(box, session);
      const withoutTimes = (text) => text.replace(/[\d.]+ m?s\b/g, 'time');
      expect(withoutTimes(printed)).toContain(withoutTimes(shown));
    },
  ],
  [
    'docs/run.md#from-a-goal sh',
    async (script) => {
      const box = project();

      expect(await runShell(box, script)).toMatch(/PROVED.*\+export const sum/s);
      expect(box.git('show', '--name-only', '--format=%s')).toBe('Reject expired tokens\n\nsrc/sum.js');
    },
  ],
  [
    'docs/run.md#racing sh',
    async (script) => {
      const box = project();
      box.worker(FIX_AND_ANSWER, 'codex');
      box.worker(`${FIX} write('src/more.js', ''); answer();`, 'claude');

      expect(await runShell(box, script)).toMatch(/parser\.codex +SUCCESS +1 file.*parser\.claude +SUCCESS +2 files/s);
      expect(box.git('status', '--short')).toBe(' M src/sum.js');
      expect((await box.json(['task', 'list'])).tasks.map(({ state }) => state)).toEqual(['accepted', 'closed']);
    },
  ],
];
