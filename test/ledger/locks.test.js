import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isLocked } from '../../src/ledger/locks.ts';
import { sandbox } from '../support/sandbox.js';

const LOCKS = 200;

test('a lock whose file appears while it is probed reads as free', () => {
  const box = sandbox({ git: false });
  const folder = `${box.home}/locks`;
  fs.mkdirSync(folder, { recursive: true });
  vi.stubEnv('AGENTCTL_HOME', box.home);
  onTestFinished(() => vi.unstubAllEnvs());

  const script = `for name in ${[...Array(LOCKS).keys()].join(' ')}; do touch $name; done`;
  const creator = spawn('sh', ['-c', script], { cwd: folder, env: box.env, stdio: 'ignore' });
  onTestFinished(() => creator.kill('SIGKILL'));

  const deadline = Date.now() + 60_000;
  let name = 0;
  while (name < LOCKS && Date.now() < deadline) {
    if (isLocked(String(name))) expect.unreachable(`Nobody holds ${name}`);
    if (fs.existsSync(`${folder}/${name}`)) name += 1;
  }
  expect(name).toBe(LOCKS);
});
