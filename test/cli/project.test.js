import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';

test('new writes a contract that validates strictly and runs', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  const contract = (await box.cli(['new', 'Fix: the "sum"', '--scope', 'src/**', '--verify', SUM_CHECK])).stdout.trim();

  expect(contract).toBe(box.path('docs/software-engineering-agent/agent_prompt/main__fix-the-sum__d1.pending.md'));
  expect((await box.cli(['validate', '--strict'])).code).toBe(0);
  expect(await box.run(contract)).toMatchObject({ status: 'SUCCESS', title: 'Fix: the "sum"' });
});

test('new never replaces a contract', async () => {
  const box = sandbox({ config: { contractsDir: 'tasks' } });

  await box.cli(['new', 'Same']);
  await box.cli(['new', 'Same', '--type', 'Review']);

  expect(fs.readdirSync(box.path('tasks'))).toEqual(['main__same__d1.pending.md', 'main__same__d2.pending.md']);
  expect(await box.json(['new', 'Escape', '--task', '../../x'])).toMatchObject({ exit: 2 });
});

test('validate warns of a scope that matches nothing and of missing context boundaries, and --strict fails on them', async () => {
  const box = sandbox();
  const contract = box.contract({ scope: ['scr/**'], verify: ['npm test | tail'], worker: 'none' });

  const lenient = await box.json(['validate', contract]);

  expect(lenient.exit).toBe(0);
  expect(codesOf(lenient.contracts[0].warnings)).toEqual([
    'SCOPE_MATCHES_NOTHING',
    'NO_CONTEXT_BOUNDARIES',
    'CHECK_HIDES_FAILURE',
  ]);
  expect((await box.cli(['validate', contract, '--strict'])).code).toBe(2);
});

test('validate reports every problem of every contract at once', async () => {
  const box = sandbox();
  box.contract({ task: 'a', task_type: 'tests', timeout_secnds: 5 });
  box.contract({ task: 'b', scope: ['/etc'] });

  const { code, stderr } = await box.cli(['validate', box.contracts]);

  expect(code).toBe(2);
  expect(stderr).toMatch(/core__a__d1\.pending\.md:\d+.*timeout_seconds.*core__b__d2\.pending\.md:\d+/s);
});

test('init keeps what is there, names the agents without starting them, and can be repeated', async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': 'dist/\r\n*.tmp' }, config: { defaultWorker: 'agy' } });
  fs.writeFileSync(`${box.bin}/claude`, '#!/bin/sh\ntouch "$SIGNALS/started"\n', { mode: 0o755 });

  const first = await box.json(['init', '-C', 'src']);
  const second = await box.json(['init']);

  expect(first).toMatchObject({ exit: 0, agents: [{ name: 'claude' }], defaultWorker: 'claude' });
  expect(JSON.parse(box.read('agentctl.config.json')).defaultWorker).toBe('claude');
  expect(box.read('.gitignore')).toMatch(/^dist\/\r\n\*\.tmp\r\n\r\n# agentctl[^\n]*\r\n/);
  expect(box.git('check-ignore', 'any/p__t__d1.log', 'app.log', 'any/p__t__d1.result.json')).toBe('any/p__t__d1.log');
  for (const suffix of ['pending.md', 'result.json', 'patch', 'sha256', 'log']) {
    expect(box.git('check-attr', 'text', `any/p__t__d1.${suffix}`)).toMatch(/text: unset$/);
  }
  expect(second.files.map(({ action }) => action)).toEqual(['unchanged', 'unchanged', 'unchanged']);
  expect(box.has('../signals/started')).toBe(false);
});

test('every command has an example in its help, and takes --json and -C', async () => {
  const box = sandbox();
  const commandsIn = (help) =>
    [...help.matchAll(/^ {2}([a-z][a-z-]+) /gm)]
      .map(([, name]) => name)
      .filter((name) => !['help', 'agentctl'].includes(name));
  const commands = commandsIn((await box.cli(['--help'])).stdout);

  expect(commands.slice(0, 6)).toEqual(['run', 'continue', 'accept', 'dispatch', 'await', 'verify-hash']);
  for (const command of commands) {
    expect((await box.cli([command, '--help'])).stdout).toMatch(
      new RegExp(`--json.*-C <dir>.*Examples?:\\n {2}agentctl ${command}`, 's'),
    );
  }
});

test.each([
  ['USAGE', ['dispach']],
  ['USAGE', ['await']],
  ['USAGE', ['await', 'abc', '--wait-seconds', 'soon']],
  ['USAGE', ['logs', 'abc', '--lines', '9:1']],
  ['USAGE', ['status', '-C', 'nowhere']],
  ['RUN_NOT_FOUND', ['await', 'abc']],
  ['RUN_NOT_FOUND', ['verify-hash', 'p__t__d.pending.md']],
  ['CONTRACT_NOT_FOUND', ['dispatch', 'p__t__d.pending.md']],
])('%s for %j exits 2, as JSON or as text on standard error', async (code, args) => {
  const box = sandbox();

  expect(await box.json(args)).toMatchObject({ exit: 2, error: { code, hint: expect.any(String) } });
  expect(await box.cli(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(code) });
});
