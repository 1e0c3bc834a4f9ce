import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.js';
import { bareClone, npm } from './support.js';

const INSTALLING = 'Installing dependencies';

test('`npm run demo` works alone on a bare clone, and leaves git nothing to report', async () => {
  const box = await bareClone();
  const { stdout } = await npm(box.repo, 'run', '--silent', 'demo', '--', '--json');

  expect(JSON.parse(stdout).ok).toBe(true);
  expect(box.git('status', '--short')).toBe('');
});

test('`npm test` works alone on a bare clone, and installs again only when a package differs from the lock', async () => {
  const box = await bareClone();
  const runTests = () => npm(box.repo, 'test', '--', 'test/examples.test.js', '--testNamePattern=bug is real');

  const first = await runTests();
  expect(first.stderr).toContain(INSTALLING);
  expect(first.stdout).toContain('1 passed');
  expect((await runTests()).stderr).not.toContain(INSTALLING);

  const manifest = 'node_modules/chalk/package.json';
  const locked = box.read(manifest);
  box.write(manifest, JSON.stringify({ ...JSON.parse(locked), version: '0.0.1' }));
  await runTests();
  expect(box.read(manifest)).toBe(locked);
});

test.each(['package-lock.json', 'test/agents/package-lock.json'])('%s names no registry', (lock) => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(ROOT, lock), 'utf8'));

  expect(Object.values(packages).flatMap(({ resolved }) => resolved ?? [])).toEqual([]);
});
