import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

const CODEX_FLAGS = '--json --skip-git-repo-check -c, --config -C, --cd -s, --sandbox -m, --model --output-schema';

/** A stand-in that records how it was called, and reads its standard input to the end. */
function withCodex(help) {
  const box = sandbox({ config: { defaultWorker: 'codex' } });
  const script = `#!/bin/sh\ncat\necho "$*" >> "$SIGNALS/calls"\nif [ "$1" = --version ]; then echo codex-cli 9.8.7; else echo "${help}"; fi\n`;
  fs.writeFileSync(`${box.bin}/codex`, script, { mode: 0o755 });
  return box;
}

const byName = ({ checks }) => Object.fromEntries(checks.map((check) => [check.name, check]));

test('doctor finds a sound machine, and asks an agent for nothing but its version and help', async () => {
  const box = withCodex(CODEX_FLAGS);
  box.worker("signal('started');", 'mine');

  const diagnosis = await box.json(['doctor']);

  expect(diagnosis).toMatchObject({ exit: 0, ok: true });
  expect(byName(diagnosis)).toMatchObject({
    ...Object.fromEntries(
      ['node', 'git', 'home', 'ledger', 'configuration', 'mine'].map((name) => [name, { status: 'ok' }]),
    ),
    codex: { status: 'ok', version: '9.8.7', path: `${box.bin}/codex` },
    claude: { status: 'absent' },
  });
  expect((await box.signalled('calls')).trim().split('\n').sort()).toEqual(['--version', 'exec --help']);
  expect(box.has('../signals/started')).toBe(false);
});

test('a flag that an update removed is named, with the version', async () => {
  const box = withCodex(CODEX_FLAGS.replace('--output-schema', '--output-schema-file'));

  expect(await box.cli(['doctor'])).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/✖ codex +9\.8\.7 .* does not list --output-schema\./),
  });
});

test('an API key that would be billed is warned of by name alone, unless it is kept from the worker', async () => {
  const box = withCodex(CODEX_FLAGS);
  const options = { env: { OPENAI_API_KEY: 'dummy-value' } };

  const { code, stdout } = await box.cli(['doctor'], options);
  box.configure({ workers: { codex: { unsetEnv: ['OPENAI_API_KEY'] } } });

  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringMatching(/OPENAI_API_KEY.*subscription/) });
  expect(stdout).not.toContain('dummy-value');
  expect(byName(await box.json(['doctor'], options)).codex.status).toBe('ok');
});

test('each broken part is reported, and the rest are still looked at', async () => {
  const box = sandbox({ config: { defaultWorker: 'agy' } });
  box.write(`${box.home}/ledger.sqlite`, 'not a database. '.repeat(500));
  fs.rmSync(`${box.bin}/git`);

  const first = await box.json(['doctor']);
  box.write('agentctl.config.json', '{"maxAtempts": 2}');

  expect(first.exit).toBe(4);
  expect(first.checks.filter(({ status }) => status === 'failed').map(({ name }) => name)).toEqual([
    'git',
    'ledger',
    'agy',
  ]);
  expect(byName(await box.json(['doctor'])).configuration).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('maxAttempts'),
  });
});

test('usage totals by task, worker and day, and an unknown cost is never taken for nothing', async () => {
  const box = sandbox();
  box.worker("print({ event: 'usage', input: 1000, output: 200, costUsd: 0.5 }); answer();", 'priced');
  box.worker(`print({ event: 'usage', input: 30, output: 4 }); ${FIX_AND_ANSWER}`, 'unpriced');
  await box.run({ worker: 'priced' });
  await box.run({ worker: 'unpriced' });
  await box.run({ worker: 'none', task: 'check', task_type: 'validation' });

  const usage = await box.json(['usage']);

  expect(usage).toMatchObject({
    total: { runs: 3, tokenUsage: { total: 1234, costUsd: 0.5 }, runsWithUnknownCost: 1, runsWithUnknownTokens: 0 },
    byTask: [{ task: 'core/sum', runs: 2 }, { task: 'core/check' }],
    byWorker: [
      { worker: 'priced' },
      { worker: 'unpriced', tokenUsage: { total: 34, costUsd: null } },
      { worker: 'none' },
    ],
  });
  expect(usage.byDay.reduce((sum, { runs }) => sum + runs, 0)).toBe(3);
  expect((await box.cli(['usage'])).stdout).toMatch(/core\/sum .* 1,234 +≥ \$0\.50.*\nunpriced +1 +34 +unknown/s);
  expect((await box.json(['usage', '--since', '2999-01-01'])).total.runs).toBe(0);
});
