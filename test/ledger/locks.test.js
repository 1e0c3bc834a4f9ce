import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { buildSync } from 'esbuild';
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

test('processes that keep taking and releasing one lock never hold it together, and leave no file', async () => {
  const box = sandbox({ git: false });
  const contents = `
    import fs from 'node:fs';
    import { isLocked, tryLock } from './src/ledger/locks.ts';
    for (let turns = 0; turns < 150; ) {
      isLocked('shared');
      const lock = tryLock('shared');
      if (lock === undefined) continue;
      // Fails if another holder is between these lines.
      fs.mkdirSync('inside');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      fs.rmdirSync('inside');
      lock.release();
      turns += 1;
    }`;
  const outfile = `${box.root}/contender.mjs`;
  buildSync({ stdin: { contents, resolveDir: process.cwd() }, outfile, bundle: true, platform: 'node', format: 'esm' });

  const env = { ...box.env, NODE_PATH: `${process.cwd()}/node_modules` };
  const contenders = [1, 2, 3, 4].map(() =>
    spawn(process.execPath, [outfile], { cwd: box.root, env, stdio: 'inherit' }),
  );
  onTestFinished(() => contenders.map((child) => child.kill('SIGKILL')));

  const exits = await Promise.all(contenders.map((child) => once(child, 'exit')));
  expect([exits.map(([code]) => code), fs.readdirSync(`${box.home}/locks`)]).toEqual([[0, 0, 0, 0], []]);
});
