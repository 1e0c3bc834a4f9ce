// Single runs, the lead's commands and the library.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect } from 'vitest';
import { branch, TESTS } from '../../proof/branch.js';
import { SUM_TESTS } from '../../proof/project.js';
import { addRemote, installGh } from '../../support/gh.js';
import { FIX_AND_ANSWER, ROOT, SUM_CHECK, SUM_FILES, sandbox, until } from '../../support/sandbox.js';
import { textOf } from '../markdown.js';
import { copyOfExample, fillIn, runConsole, runShell, startShell } from '../shell.js';

const withoutIdsAndTimes = (text) =>
  text.replace(/\b[0-9a-f]{12}\b/g, '<id>').replace(/\b\d+(\.\d+)? (ms|s)\b/g, '<time>');

export const WITH_NPM_TEST = {
  ...SUM_FILES,
  'package.json': JSON.stringify({ type: 'module', scripts: { test: SUM_CHECK } }),
};

export const COMMANDS = [
  [
    'docs/pull-requests.md#commits-and-pull-requests console',
    async (session) => {
      const box = sandbox({ files: WITH_NPM_TEST });
      box.worker(FIX_AND_ANSWER);
      addRemote(box);
      installGh(box, { url: 'https://github.com/acme/sum' });
      await box.run({ task: 'fix-the-sum', worktree: true });

      const { shown, printed } = await runConsole(box, session);
      expect(withoutIdsAndTimes(printed)).toBe(withoutIdsAndTimes(shown));
    },
  ],
  [
    'README.md#a-contract-and-its-verdict markdown',
    'README.md#a-contract-and-its-verdict console',
    async (contract, session) => {
      expect(contract).toBe(textOf('examples/paginate/contracts/pages__every-item__d1.pending.md'));
      const box = copyOfExample('paginate');
      box.git('init');
      box.commit();

      const { shown, printed } = await runConsole(box, session);
      expect(withoutIdsAndTimes(printed)).toBe(withoutIdsAndTimes(shown));
    },
  ],
  [
    'docs/prove.md#proving-a-branch console',
    async (session) => {
      const box = branch({ [TESTS]: SUM_TESTS.replace('5)', '-1)') });
      const { shown, printed } = await runConsole(box, session, [3]);
      expect(withoutIdsAndTimes(printed)).toBe(withoutIdsAndTimes(shown));
    },
  ],
  [
    'docs/review.md#reviewing-a-branch console',
    async (session) => {
      const box = sandbox({ config: { defaultWorker: 'codex' } });
      const message = '`exp` is in seconds and `Date.now()` in milliseconds, so every token has expired.';
      const findings = [{ severity: 'high', message, file: 'src/token.js', line: 2 }];
      box.worker(
        `report(${JSON.stringify({ summary: 'The expiry check compares different units.', findings })});`,
        'codex',
      );
      box.git('switch', '--quiet', '--create', 'expiry');
      box.write('src/token.js', 'export const isExpired = ({ exp }) =>\n  exp < Date.now();\n');

      const { shown, printed } = await runConsole(box, session, [1]);
      expect(withoutIdsAndTimes(printed)).toBe(withoutIdsAndTimes(shown));
    },
  ],
  [
    'docs/worktrees.md#worktrees sh',
    async (script) => {
      const box = sandbox();
      box.worker(FIX_AND_ANSWER);
      box.contract({ name: 'auth__token-expiry__d1', folder: box.repo });
      fs.symlinkSync('/bin/ls', `${box.bin}/ls`);

      expect(await runShell(box, script)).toMatch(/SUCCESS.*README\.md.*\*\*Accepted\*\*/s);
      expect(box.read('src/sum.js')).toContain('a + b');
    },
  ],
  [
    'README.md#a-contract-and-its-verdict sh',
    async (script) => {
      const box = sandbox({ files: WITH_NPM_TEST });
      box.worker(FIX_AND_ANSWER, 'codex');

      expect(await runShell(box, script)).toMatch(/SUCCESS +Reject expired tokens.*codex.*npm test/s);
    },
  ],
  [
    'examples/README.md#examples sh',
    'examples/README.md#examples sh-1',
    async (start, retry) => {
      const box = sandbox({ files: {}, git: false });
      fs.cpSync(`${ROOT}/examples`, box.path('examples'), { recursive: true });

      // The table between the two blocks has the first attempt.
      const output = await runShell(box, `${start}npm run agent:fix\n${retry}`, [0, 0, 0, 1, 0]);
      expect(output).toMatch(/SUCCESS.*research.*CHECK_FAILED.*SUCCESS.*attempt 2/s);
    },
  ],
  [
    'docs/commands.md#library js',
    async (program) => {
      const box = sandbox();
      box.worker(FIX_AND_ANSWER, 'codex');
      box.contract({ name: 'auth__token-expiry__d1', folder: box.repo });
      box.write('../program.mjs', program);
      fs.mkdirSync(box.path('../node_modules/@agentctl'), { recursive: true });
      fs.symlinkSync(ROOT, box.path('../node_modules/@agentctl/cli'));

      expect(await runShell(box, 'node ../program.mjs')).toContain('ok: true');
    },
  ],
  [
    'docs/hooks.md#the-command console',
    async (session) => {
      const box = sandbox({ config: { guards: { lead: true } } });
      box.worker(FIX_AND_ANSWER);
      await box.run();

      const { shown, printed } = await runConsole(box, session);
      expect(printed.replace(/(?<="agentctl: ).+(?="\}\})/, '...').trim()).toBe(shown.trim());
    },
  ],
  [
    'docs/lead.md#an-agent-as-the-lead sh',
    async (script) => {
      const box = sandbox();
      await runShell(box, script);

      const files = ['.codex/config.toml', '.agents/skills/agentctl/SKILL.md', '.codex/hooks.json'];
      expect(files.filter((file) => box.has(file))).toEqual(files);
    },
  ],
  [
    'docs/lead-state.md#state sh',
    async (script) => {
      const box = sandbox();
      const [set, update, ...reset] = script.split('\n');

      await runShell(box, `${set}\n${update}`);
      expect(await box.json(['state'])).toMatchObject({ verified: ['npm test'], open: [] });
      await runShell(box, reset.join('\n'));
      expect(await box.json(['state'])).toMatchObject({ goal: 'Rotate keys', verified: [] });
    },
  ],
  [
    'docs/board.md#the-board sh',
    async (script) => {
      const box = sandbox();
      const port = await freePort();
      const urls = [];

      for (const line of fillIn(script, '4400', port).trim().split('\n')) {
        const shell = startShell(box, line);
        const [url] = await until(() => /http:\/\/127\.0\.0\.1:[^\s"]+(?=[\s"])/.exec(shell.output));
        expect((await fetch(url)).status).toBe(200);
        urls.push(url);
        shell.pressCtrlC();
        await shell.ended();
      }
      expect(urls.map((url) => new URL(url).port)).toContain(port);
    },
  ],
];

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}
