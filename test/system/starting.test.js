import path from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../../src/git/git.ts';
import { superviseOutsideRun } from '../../src/system/processes/supervise.ts';
import { sandbox } from '../support/sandbox.js';

test.each([
  ['the program is missing', { command: ['no-such-program'] }, /no-such-program ENOENT/],
  ['the folder is missing', { cwd: '/no/such/folder' }, /\/no\/such\/folder is not there/],
  ['the command line is too long', { command: ['sh', 'x'.repeat(4_000_000)] }, /E2BIG/],
])('a program that cannot start says why when %s', async (_, fault, cause) => {
  const { repo, env } = sandbox({ git: false });
  const program = { command: ['sh'], cwd: repo, env, input: 'exit 0', timeoutSeconds: 60, onOutput() {}, ...fault };

  expect(await superviseOutsideRun(program, 0)).toMatchObject({
    exitCode: null,
    startError: expect.stringMatching(cause),
  });
});

test('git fails, and is not said to be missing, when its folder or its input file is', async () => {
  const { repo, env } = sandbox();
  const missing = path.join(repo, 'missing');

  await expect(git(['status'], { cwd: missing, env })).rejects.toMatchObject({
    message: expect.stringContaining('is not there'),
    hint: expect.not.stringContaining('Install git'),
  });
  await expect(git(['hash-object', '--stdin'], { cwd: repo, env, inputFile: missing })).rejects.toThrow(/ENOENT/);
});

test('git may exit without reading a large input file', async () => {
  const box = sandbox();
  box.write('large', Buffer.alloc(8 * 1024 * 1024));
  const options = { cwd: box.repo, env: box.env, inputFile: box.path('large') };

  expect(String(await git(['--version'], options))).toMatch(/^git version/);
  expect(String(await git(['hash-object', '--stdin'], options)).trim()).toBe(box.git('hash-object', 'large'));
});
