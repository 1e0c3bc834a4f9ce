import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CleanCheckout } from '../../src/checkout/clean.ts';
import { copyIgnored } from '../../src/checkout/clean-files.ts';
import { stampNow } from '../../src/checkout/ignored-files.ts';
import { installAfterMove, installInto, keepOutsideUnchanged } from '../../src/checkout/installers.ts';
import { stillStanding } from '../../src/checkout/outside-patch.ts';
import { scratch } from '../contract/scratch.js';

/** A checkout whose workspace has the same files. `inner` leads to the workspace from the working tree's root. */
function copyOf(files, inner = '') {
  const tree = scratch(files);
  return { tree, root: path.join(tree, inner), workspace: path.join(scratch(files), inner) };
}

const VENV = { '.venv/pyvenv.cfg': 'home = /usr/bin\n' };
const UV_VENV = { '.venv/pyvenv.cfg': 'home = /usr/bin\nuv = 0.12.0\n', 'requirements.txt': '' };

test.each([
  ['node_modules', { 'pnpm-lock.yaml': '' }, 'pnpm_config_store_dir'],
  ['app/node_modules', { 'bun.lock': '' }, 'BUN_INSTALL_CACHE_DIR'],
  ['.venv', { ...VENV, 'uv.lock': '' }, 'UV_CACHE_DIR'],
  ['.venv', UV_VENV, 'UV_CACHE_DIR'],
])("an installer that links %s to a store does not use the worker's: %j", (folder, files, variable) => {
  const copy = copyOf(files);
  expect(path.dirname(installInto(folder, copy, []).shared[variable])).toBe(`${copy.tree}.stores`);
});

test.each([
  ['uv.lock', 'UV_PROJECT_ENVIRONMENT'],
  ['poetry.lock', 'VIRTUAL_ENV'],
])("with %s, the install goes into the copy's environment", (lock, variable) => {
  const copy = copyOf({ 'api/env/pyvenv.cfg': '', [`api/${lock}`]: '' });
  expect(installInto('api/env', copy, [])).toMatchObject({
    cwd: 'api',
    target: { [variable]: path.join(copy.root, 'api/env') },
  });
});

const LISTS = { ...VENV, 'requirements.txt': '', 'pyproject.toml': '[project]\n' };
const PIP = './.venv/bin/python -m pip install';

test.each([
  ['.yarn', { 'yarn.lock': '' }, [], ['yarn install']],
  ['.yarn/unplugged', { 'yarn.lock': '' }, [], ['yarn install']],
  ['.venv', UV_VENV, [], ['uv pip install --python ./.venv/bin/python -r requirements.txt']],
  ['.venv', LISTS, ['requirements.txt'], [`${PIP} -r requirements.txt`]],
  ['.venv', LISTS, ['pyproject.toml'], [`${PIP} -r requirements.txt`, `${PIP} -e ".[test,tests,dev]"`]],
  ['.venv', { ...LISTS, 'pyproject.toml': '[tool.ruff]\n' }, ['pyproject.toml'], [`${PIP} -r requirements.txt`]],
  ['vendor', { 'go.mod': '' }, [], undefined],
])('the commands for %s in %j, after a change to %j', (folder, files, changed, commands) => {
  expect(installInto(folder, copyOf(files), changed)?.commands).toEqual(commands);
});

test("nothing is installed for one package of a larger project, since the rest of that is the user's", () => {
  const member = (lock) => copyOf({ [lock]: '', 'apps/web/package.json': '{}' }, 'apps/web');

  expect(installInto('node_modules', member('package-lock.json'), [])).toBeNull();
  expect(installInto('node_modules', member('apps/web/yarn.lock'), []).commands).toEqual(['yarn install']);
  expect(keepOutsideUnchanged(member('uv.lock'), {})).toEqual({ UV_NO_SYNC: '1' });
  expect(keepOutsideUnchanged(member('pnpm-lock.yaml'), {})).toEqual({ pnpm_config_verify_deps_before_run: 'false' });
  expect(keepOutsideUnchanged(member('apps/web/uv.lock'), {})).toEqual({});
});

test('uv does not bring an environment outside the workspace up to date', () => {
  const copy = copyOf({ 'uv.lock': '' });
  expect(keepOutsideUnchanged(copy, { UV_PROJECT_ENVIRONMENT: '/opt/env' })).toEqual({ UV_NO_SYNC: '1' });
  expect(keepOutsideUnchanged(copy, { UV_PROJECT_ENVIRONMENT: 'env' })).toEqual({});
});

test("Plug'n'Play, and Poetry with no environment in the project, are installed whatever the worker did", () => {
  const programs = (files, mayRunPoetry = true) =>
    installAfterMove('app', mayRunPoetry, copyOf(files)).map(({ cwd, commands }) => [cwd, commands[0].split(' ')[0]]);

  expect(programs({ 'yarn.lock': '', '.pnp.cjs': '' })).toEqual([['.', 'yarn']]);
  expect(programs({ 'app/poetry.lock': '' })).toEqual([['app', 'poetry']]);
  expect(programs({ 'app/poetry.lock': '' }, false)).toEqual([]);
  expect(programs({ 'yarn.lock': '', 'poetry.lock': '', ...VENV })).toEqual([]);
});

test("the copy's list of a package's files, which an installer deletes, names none of the user's", () => {
  const file = '.venv/lib/site-packages/calc-1.0.dist-info/RECORD';
  const workspace = scratch({ [file]: '' });
  const clean = new CleanCheckout({ kind: 'clean', folder: scratch(), of: { workspace, prefix: '' } });
  const [source, copy] = [path.join(workspace, file), path.join(scratch(), 'RECORD')];
  fs.writeFileSync(source, `${workspace}/.venv/lib/site-packages/calc.pth,,\n`);

  copyIgnored(clean, file, { kind: 'dependency' }, source, copy);

  expect(fs.readFileSync(copy, 'utf8')).toBe(`${clean.root}/.venv/lib/site-packages/calc.pth,,\n`);
});

test("a patched file is still the worker's after another project links to it, but not after it is written", async () => {
  const file = path.join(scratch({ 'a.py': 'patched' }), 'a.py');
  const changes = [{ path: 'a.py', left: stampNow(file) }];
  const standing = () => stillStanding(changes, new Map([['a.py', { stamp: stampNow(file) }]]));

  await expect
    .poll(() => {
      fs.linkSync(file, path.join(scratch(), 'a.py'));
      return stampNow(file);
    })
    .not.toBe(changes[0].left);
  expect(standing()).toEqual(changes);

  fs.writeFileSync(file, 'written');
  expect(standing()).toEqual([]);
});
