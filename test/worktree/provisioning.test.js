import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIX, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES } from '../support/sandbox.js';
import { deliverable, FIXED, project, readIn } from './support.js';

const FILES = { '.gitignore': 'node_modules/\n.env\ndist/\n' };
const PACKAGE = 'node_modules/tool/index.js';
const NEEDS_PACKAGE = [`node ${PACKAGE} && ${SUM_CHECK}`];
const inodeIn = ({ worktree }, file) => fs.statSync(path.join(worktree, file)).ino;
const sparesIn = (box) => fs.readdirSync(path.join(box.home, 'spares'));

test('packages are really copied, and the next task reuses the copy with nothing of the last in it', async () => {
  const box = project({
    files: { ...FILES, [PACKAGE]: '', 'node_modules/tool/other.js': 'original', '.env': 'A=1', 'dist/old.js': '' },
  });
  box.worker(
    `${FIX} write('node_modules/tool/other.js', 'patched'); write('node_modules/planted.js', ''); answer({});`,
  );
  const first = await deliverable(box, { verify: NEEDS_PACKAGE });
  expect(fs.readdirSync(first.worktree).filter((name) => /^(\.env|dist)$/.test(name))).toEqual([]);
  expect(box.read('node_modules/tool/other.js')).toBe('original');

  const inode = inodeIn(first, PACKAGE);
  const { birthtimeMs } = fs.statSync(path.join(first.worktree, PACKAGE));
  expect(inode).not.toBe(fs.statSync(box.path(PACKAGE)).ino);
  await box.json(['task', 'close', 'sum']);

  box.worker(FIX_AND_ANSWER);
  const second = await deliverable(box, { task: 'next', verify: NEEDS_PACKAGE });
  expect(fs.statSync(path.join(second.worktree, PACKAGE))).toMatchObject({ ino: inode, birthtimeMs });
  expect(fs.readdirSync(path.join(second.worktree, 'node_modules'))).toEqual(['tool']);
  expect(readIn(second, 'node_modules/tool/other.js')).toBe('original');

  await box.json(['accept', second.runId]);
  expect(sparesIn(box)).toHaveLength(1);
  await box.json(['gc', '--older-than', '0']);
  expect(sparesIn(box)).toEqual([]);
});

test("a member of npm workspaces is tested with the worktree's other members, and never with the user's", async () => {
  const member = (name, rest) => JSON.stringify({ name, version: '1.0.0', type: 'module', ...rest });
  const box = project({
    files: {
      ...FILES,
      'package.json': member('all', { workspaces: ['src', 'test'] }),
      'src/package.json': member('@all/sum', { main: 'sum.js' }),
      'src/sum.js': FIXED,
      'test/package.json': member('dependant', { dependencies: { '@all/sum': '1.0.0' } }),
      'test/sum.test.js': SUM_FILES['test/sum.test.js'].replace('../src/sum.js', '@all/sum'),
    },
    worker: `write('src/sum.js', ${JSON.stringify(SUM_FILES['src/sum.js'])}); answer({});`,
  });
  const env = { PATH: process.env.PATH, HOME: box.user };
  execFileSync('npm', ['install', '--offline', '--no-audit', '--no-update-notifier'], { cwd: box.repo, env });

  const result = await box.run();
  expect(result).toMatchObject({
    workerError: { code: 'CHECK_FAILED' },
    commands: [{ outputTail: expect.stringContaining('2 + 3 is not 5') }],
  });
  expect(fs.realpathSync(`${result.worktree}/node_modules/@all/sum`)).toBe(`${result.worktree}/src`);
});

test('a check that cannot start ends the run before its worker, and the same command works once that is mended', async () => {
  const box = project({ files: { ...FILES, '.env': 'A=1' }, worker: `signal('started'); ${FIX_AND_ANSWER}` });
  const contract = box.contract({ verify: [`./node_modules/.bin/tool && cat .env && ${SUM_CHECK}`] });
  const cannotStart = (what) => ({
    exit: 4,
    attemptCounted: false,
    workerError: { code: 'CHECK_SETUP', message: expect.stringContaining(what) },
  });
  expect(await box.run(contract)).toMatchObject(cannotStart('node_modules/.bin/tool'));

  // A link to packages elsewhere is copied as a folder.
  box.write(path.join(box.root, 'packages/.bin/tool'), '#!/bin/sh\n');
  fs.chmodSync(path.join(box.root, 'packages/.bin/tool'), 0o755);
  fs.symlinkSync(path.join(box.root, 'packages'), box.path('node_modules'));
  expect(await box.run(contract)).toMatchObject(cannotStart('needs .env, which git ignores'));
  expect(fs.readdirSync(box.signals)).toEqual([]);

  const doctor = async () => (await box.json(['doctor'])).checks.find(({ name }) => name === 'worktree').detail;
  expect(await doctor()).toBe("gets the project's files and a copy of node_modules; lacks the ignored .env");
  box.configure({ copy: ['.env'] });
  expect(await doctor()).toBe("gets the project's files and a copy of node_modules, .env");
  const result = await deliverable(box, contract);
  expect(fs.lstatSync(path.join(result.worktree, 'node_modules')).isDirectory()).toBe(true);

  box.write('.env', 'A=2');
  await box.json(['recheck', result.runId]);
  expect(readIn(result, '.env')).toBe('A=2');
});

test('setup takes the place of the copied packages, runs once, and ends the run if it fails', async () => {
  const box = project({ files: { ...FILES, 'node_modules/mine.js': '' }, config: { setup: ['echo broken; exit 7'] } });
  const contract = box.contract({ verify: NEEDS_PACKAGE });
  const failed = await box.run(contract);
  expect(failed).toMatchObject({
    attemptCounted: false,
    workerError: { code: 'CHECK_SETUP' },
    commands: [{ outputTail: 'broken' }],
  });

  box.configure({
    setup: [`mkdir -p node_modules/tool; touch ${PACKAGE}; echo installed | cat >> "$SIGNALS/setups"; echo said`],
  });
  const result = await deliverable(box, contract);
  expect(fs.readdirSync(path.join(result.worktree, 'node_modules'))).toEqual(['tool']);
  expect(fs.readFileSync(result.logArtifact, 'utf8')).toMatch(/^said$[\s\S]*Started the worker/m);

  await box.json(['recheck', result.runId]);
  expect(await box.signalled('setups')).toBe('installed\n');
});

test("nothing in a worktree leads to the user's Python code, and installed hooks may be installed again", async () => {
  const hooks = { '.husky/_/.gitignore': '*\n', '.husky/_/pre-commit': 'hook' };
  const box = project({
    files: { ...hooks, 'backend/pyproject.toml': '', 'backend/src/app.py': '' },
    config: { proof: false },
  });
  box.git('config', 'core.hooksPath', '.husky/_');
  const outside = path.join(box.root, 'environment');
  box.write(path.join(outside, 'pyvenv.cfg'), '');
  box.write(path.join(outside, 'bin/pytest'), `#!${outside}/bin/python\n`);
  box.write(path.join(outside, 'lib/app.pth'), box.path('backend/src'));
  fs.symlinkSync(outside, box.path('.venv'));

  box.worker(`signal('path', process.env.PYTHONPATH); git('config', 'core.hooksPath', '.husky/_');
    for (const [file, text] of Object.entries(${JSON.stringify(hooks)})) write(file, text); ${FIX_AND_ANSWER}`);
  const result = await deliverable(box);
  const source = path.join(result.worktree, 'backend/src');
  expect([await box.signalled('path'), readIn(result, '.venv/lib/app.pth'), result.warnings]).toEqual([
    source,
    source,
    [],
  ]);
  expect(readIn(result, '.venv/bin/pytest')).toBe(`#!${result.worktree}/.venv/bin/python\n`);
});
