import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { installsFor } from '../../src/checkout/missing-packages.ts';
import { addSpare, takeSpare } from '../../src/checkout/spares.ts';
import { whyCannotStart } from '../../src/checks/cannot-start.ts';
import { withStore } from '../../src/system/store.ts';

let scratch;
beforeEach(() => {
  scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-test-'));
});
afterEach(() => fs.rmSync(scratch, { recursive: true }));

function folderWith(name, files) {
  fs.mkdirSync(path.join(scratch, name));
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(scratch, name, file)), { recursive: true });
    fs.writeFileSync(path.join(scratch, name, file), text, { mode: 0o755 });
  }
  return path.join(scratch, name);
}

const manifest = (dependencies, more) => JSON.stringify({ dependencies, ...more });

describe('a check that fails in the baseline', () => {
  test.each([
    [127, 'sh: 1: vitest: not found', '"vitest"'],
    [127, 'agentctl-check: line 1: .venv/bin/python: No such file or directory', '".venv/bin/python"'],
    [1, '/usr/bin/python3: No module named pytest', '"pytest"'],
    [1, "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'declared' imported from x.js", 'package "declared"'],
    [1, "Error: Cannot find module './dist/index.js'", 'dist/index.js, which git ignores'],
    [127, 'agentctl-check: line 1: ./check.sh: No such file or directory', null],
    [1, "ModuleNotFoundError: No module named 'yaml'", 'package "yaml"'],
    [1, "ModuleNotFoundError: No module named 'more_itertools'", 'package "more_itertools"'],
    [1, "ModuleNotFoundError: No module named 'mytool'", null],
    [1, '/usr/bin/python3: No module named mytool', null],
    [1, "Cannot find package 'to-be-added' imported from x.js", null],
    [1, "Error: Cannot find module './src/new.js'", null],
    [1, 'AssertionError: user: not found', null],
  ])('with %i and "%s" lacks %s', (exitCode, outputTail, lacks) => {
    const root = folderWith('worktree', {
      'package.json': manifest({ declared: '1' }),
      'requirements.txt': 'PyYAML==6.0\n',
      'pyproject.toml': 'name = "mytool"\ndependencies = ["more-itertools>=9"]\npackages = ["mytool"]\n',
    });
    const repository = folderWith('user', { 'dist/index.js': '' });
    const run = { failure: { code: 'CHECK_FAILED' }, exitCode, outputTail, cwd: '.', tests: null };
    expect(whyCannotStart(run, { root, tree: root, repository })).toEqual(lacks && expect.stringContaining(lacks));
  });
});

describe('a worktree installs', () => {
  const locked = { 'package.json': manifest({ a: '1' }), 'package-lock.json': '1' };
  const installed = { ...locked, 'node_modules/a/index.js': '' };

  test.each([
    ['nothing where the copy will do', locked, installed, {}, []],
    [
      'nothing for another script',
      { ...locked, 'package.json': manifest({ a: '1' }, { scripts: {} }) },
      installed,
      {},
      [],
    ],
    ['what the user has not installed', locked, locked, {}, ['npm']],
    [
      'a package that the user has yet to install',
      locked,
      { ...locked, 'node_modules/other/index.js': '' },
      {},
      ['npm'],
    ],
    ['what it declares itself', { ...locked, 'package-lock.json': '2' }, installed, {}, ['npm']],
    ["Plug'n'Play's paths to its cache", { 'yarn.lock': '' }, { 'yarn.lock': '', '.pnp.cjs': '' }, {}, ['yarn']],
    ['nothing without a lockfile', { 'package.json': manifest({ a: '1' }) }, {}, {}, []],
    ['nothing with a manager that is absent', { 'package.json': manifest({ a: '1' }), 'bun.lock': '' }, {}, {}, []],
    ['an environment from its lockfile', { 'uv.lock': '' }, { 'uv.lock': '' }, {}, ['uv']],
    ["nothing into the user's active environment", { 'uv.lock': '' }, { 'uv.lock': '' }, { VIRTUAL_ENV: '/env' }, []],
  ])('%s', (_, ours, theirs, env, programs) => {
    const folders = { root: folderWith('worktree', ours), repository: folderWith('user', theirs), projects: ['.'] };
    const installs = installsFor(folders, { ...env, PATH: folderWith('bin', { npm: '', uv: '', yarn: '' }) });
    expect(installs.map(({ command }) => command.split('; ').at(-1).split(' ')[0])).toEqual(programs);
  });
});

test('spares keep to their bound, oldest first, and each is taken once and by its own project', () => {
  const add = (project, name, bytes, secondsAgo) => {
    addSpare(project, 100, (folder) => {
      fs.writeFileSync(path.join(folder, 'name'), name);
      return bytes;
    });
    for (const spare of fs
      .readdirSync(path.join(scratch, 'spares'))
      .map((entry) => path.join(scratch, 'spares', entry)))
      if (fs.readFileSync(path.join(spare, 'name'), 'utf8') === name)
        fs.utimesSync(spare, 1000 - secondsAgo, 1000 - secondsAgo);
  };
  const taken = [];
  const take = (project) =>
    takeSpare(project, (folder) => taken.push(fs.readFileSync(path.join(folder, 'name'), 'utf8')));

  withStore(scratch, () => {
    add('/one', 'oldest', 40, 3);
    add('/one', 'older', 40, 2);
    add('/two', 'other', 40, 1);
    add('/one', 'too large', 101, 0);
    for (const project of ['/one', '/one', '/two']) take(project);
  });
  expect(taken).toEqual(['older', 'other']);
  expect(fs.readdirSync(path.join(scratch, 'spares'))).toEqual([]);
});
