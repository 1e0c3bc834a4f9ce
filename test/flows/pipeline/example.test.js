import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { block } from '../../docs/markdown.js';
import { copyOfExample, runShell } from '../../docs/shell.js';
import { journeysIn } from '../../support/pipeline.js';
import { ROOT, sandbox } from '../../support/sandbox.js';

async function shop() {
  const box = sandbox({ files: {}, commit: false });
  fs.cpSync(path.join(ROOT, 'examples', 'shop'), box.repo, { recursive: true });
  box.commit();

  const { warnings } = await box.json(['pipeline', 'add', 'contracts']);
  expect(warnings).toMatchObject([{ code: 'SCOPES_OVERLAP', message: expect.stringContaining('discount and tax') }]);
  return box;
}

async function expectDelivered(box) {
  const status = await box.json(['pipeline', 'status']);
  expect(status).toMatchObject({ deliveryStatus: 'delivered', tasks: Array(6).fill({ status: 'merged' }) });

  for (const check of fs.readdirSync(box.path('test'))) execFileSync(process.execPath, [box.path(`test/${check}`)]);
  expect(box.read('src/shipping.js')).toContain('=== 0');
  expect(box.git('log', '--first-parent', '--format=%s').match(/^Merge task-/gm)).toHaveLength(6);
  expect([box.git('status', '--short'), box.git('branch', '--format=%(refname:short)')]).toEqual(['', 'main']);
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);

  const { runs } = await box.json(['status', '--all']);
  const made = runs.filter(({ taskType }) => taskType === 'implementation').map(({ taskId }) => taskId);
  expect(made.filter((name) => name.endsWith('.merge'))).toHaveLength(1);
  expect(made).toHaveLength(8);
  expect(await box.json(['verify-hash'])).toMatchObject({ ok: true });

  const journeys = journeysIn((await box.json(['pipeline', 'events', '--limit', '5000'])).events);
  expect(journeys['Charge for shipping'].filter((state) => state === 're_executing')).toHaveLength(1);
}

test('the diamond is delivered, through one revision and one conflict', { timeout: 240_000 }, async () => {
  const box = copyOfExample('shop');
  box.git('config', '--global', 'init.defaultBranch', 'main');
  await runShell(box, block('examples/README.md#a-pipeline sh'));
  expect(await box.json(['pipeline', 'run'])).toMatchObject({ exit: 0, attention: [] });
  await expectDelivered(box);

  expect(await box.json(['pipeline', 'add', 'contracts'])).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
});

test('the diamond is delivered, with no work done twice, though its scheduler is killed again and again', {
  timeout: 400_000,
}, async () => {
  const box = await shop();
  let kills = 0;

  for (let code = null; code !== 0; kills++) {
    const { child, output, ended } = box.start(['pipeline', 'run']);
    // After so many lines of news, which falls in another place each time.
    child.stderr.on('data', () => output.stderr.split('\n').length > 6 + (kills % 5) && child.kill('SIGKILL'));
    ({ code } = await ended);
    expect(code ?? 0, output.stdout + output.stderr).toBe(0);
  }
  expect(kills).toBeGreaterThan(4);
  await expectDelivered(box);
});
