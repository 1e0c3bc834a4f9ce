import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { foldersAbove } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { shellWord } from '../system/text.ts';
import type { CleanCheckout } from './clean.ts';

/*
 * How each installer is run in the clean checkout, so that it writes to no environment of the user's and reads nothing
 * that a worker wrote. pnpm, Bun and uv link installed files to a store, so a worker that edits such a file also edits
 * the store. They get a store of their own. npm, Yarn, Poetry and pip copy the files.
 */

export interface Install {
  /** From the workspace root. */
  cwd: string;
  commands: string[];
  /** Variables for these commands alone. */
  target?: Record<string, string>;
  /** Variables for the checks too, since `pnpm run`, `uv run` and `poetry run` also install or pick an environment. */
  shared?: Record<string, string>;
}

type Copy = Pick<CleanCheckout, 'root' | 'tree' | 'workspace'>;

const NPM = 'npm install --no-save --include=dev --prefer-offline --no-audit --no-fund';
export const NODE_LOCKS = ['pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb', 'package-lock.json'];

const has = ({ root }: Copy, ...file: string[]) => fs.existsSync(path.join(root, ...file));
/** Beside the checkout, so it is kept when that is filled again, and removed with it. */
export const storesBeside = (tree: string): string => `${tree}.stores`;
const storeOf = ({ tree }: Copy, program: string) => path.join(storesBeside(tree), program);

/** What brings a dependency folder up to date with a patch that changes these files. Null if that is not known. */
export function installInto(folder: string, copy: Copy, changed: string[]): Install | null {
  if (/(?:^|\/)(?:node_modules$|\.yarn(?:\/|$))/.test(folder)) return nodeInstall(folder, copy);
  return fs.existsSync(path.join(copy.workspace, folder, 'pyvenv.cfg')) ? pythonInstall(folder, copy, changed) : null;
}

/** For the project of a check in `cwd`, if its packages lie outside it and are found by way of the project's own path. */
export function installAfterMove(cwd: string, mayRunPoetry: boolean, copy: Copy): Install[] {
  const folders = [cwd, ...foldersAbove(cwd), '.'];
  const plugAndPlay = folders.find((folder) => has(copy, folder, 'yarn.lock') && has(copy, folder, '.pnp.cjs'));
  const poetry = folders.find((folder) => has(copy, folder, 'poetry.lock'));

  const installs: Install[] = plugAndPlay === undefined ? [] : [{ cwd: plugAndPlay, commands: ['yarn install'] }];
  if (poetry === undefined || !mayRunPoetry || fs.existsSync(path.join(copy.workspace, poetry, '.venv')))
    return installs;

  const shared = {
    POETRY_VIRTUALENVS_PATH: storeOf(copy, 'poetry'),
    POETRY_VIRTUALENVS_CREATE: 'true',
    POETRY_VIRTUALENVS_IN_PROJECT: 'false',
    // Poetry then passes over an environment that is activated.
    CONDA_DEFAULT_ENV: 'base',
  };
  // The second is how Poetry 1 spells the first.
  const sync = 'poetry sync --no-interaction --all-extras || poetry install --sync --no-interaction --all-extras';
  return [...installs, { cwd: poetry, commands: [sync], shared }];
}

/**
 * `uv run` and `pnpm run` bring their environment up to date unasked. Where that is the user's own, they would make it
 * lead to the clean checkout.
 */
export function keepOutsideUnchanged(copy: Copy, inherited: Readonly<Record<string, string | undefined>>) {
  const isNamedOutside = !isWithin(
    copy.workspace,
    path.resolve(copy.workspace, inherited.UV_PROJECT_ENVIRONMENT ?? ''),
  );
  return {
    ...((isNamedOutside || isLockedAbove(copy, ['uv.lock'])) && { UV_NO_SYNC: '1' }),
    ...(isLockedAbove(copy, ['pnpm-lock.yaml']) && { pnpm_config_verify_deps_before_run: 'false' }),
  };
}

/** Whether the workspace is one package of a larger project, of which the clean checkout has only links to the user's files. */
function isLockedAbove(copy: Copy, locks: string[]): boolean {
  if (copy.root === copy.tree || locks.some((lock) => has(copy, lock))) return false;

  const above = [...foldersAbove(path.relative(copy.tree, copy.root).replaceAll(path.sep, '/')), '.'];
  return above.some((folder) => locks.some((lock) => fs.existsSync(path.join(copy.tree, folder, lock))));
}

export function nodeInstall(folder: string, copy: Copy): Install | null {
  for (const cwd of [...foldersAbove(folder), '.']) {
    const lock = NODE_LOCKS.find((name) => has(copy, cwd, name));
    if (lock !== undefined) return { cwd, ...nodeInstaller(lock, copy) };
  }
  if (isLockedAbove(copy, NODE_LOCKS)) return null;

  const cwd = path.posix.dirname(folder);
  return { cwd, commands: has(copy, cwd, 'package.json') ? [NPM] : [] };
}

function nodeInstaller(lock: string, copy: Copy): Omit<Install, 'cwd'> {
  if (lock === 'package-lock.json') return { commands: [NPM] };
  if (lock === 'yarn.lock') return { commands: ['yarn install'] };
  if (lock.startsWith('bun'))
    return { commands: ['bun install --frozen-lockfile'], shared: { BUN_INSTALL_CACHE_DIR: storeOf(copy, 'bun') } };

  const store = storeOf(copy, 'pnpm');
  return {
    commands: ['pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false'],
    // pnpm reads the first up to version 10.
    shared: { npm_config_store_dir: store, pnpm_config_store_dir: store },
  };
}

export function pythonInstall(folder: string, copy: Copy, changed: string[]): Install {
  const { dir, base: name } = path.posix.parse(folder);
  const cwd = dir || '.';
  const environment = path.join(copy.root, folder);
  const shared = { UV_CACHE_DIR: storeOf(copy, 'uv') };

  if (has(copy, cwd, 'uv.lock')) {
    // `--inexact` keeps what the user installed besides. Extras and groups may be declared to exclude each other.
    const sync = 'uv sync --frozen --inexact';
    const commands = [`${sync} --all-extras --all-groups || ${sync}`];
    return { cwd, commands, target: { UV_PROJECT_ENVIRONMENT: environment }, shared };
  }

  const isByUv = /^uv *=/m.test(readTextOrEmpty(path.join(copy.workspace, folder, 'pyvenv.cfg')));
  const isNew = !has(copy, folder, 'pyvenv.cfg');
  const create = isNew ? [`${isByUv ? 'uv' : 'python3 -m'} venv ${shellWord(name)}`] : [];

  if (has(copy, cwd, 'poetry.lock')) {
    // Poetry installs into whichever environment is activated, unless conda's is called "base".
    const target = { VIRTUAL_ENV: environment, CONDA_DEFAULT_ENV: '' };
    return { cwd, commands: [...create, 'poetry install --no-interaction --all-extras'], target };
  }

  const python = shellWord(`./${name}/${process.platform === 'win32' ? 'Scripts' : 'bin'}/python`);
  // An environment that uv made has no pip.
  const pip = isByUv ? `uv pip install --python ${python}` : `${python} -m pip install`;
  const installs = pipArguments(cwd, copy, changed).map((wanted) => `${pip} ${wanted}`);
  return { cwd, commands: [...create, ...installs], ...(isByUv && { shared }) };
}

/** The lists of requirements, and the project itself if it has no list or may have declared a package of its own. */
function pipArguments(cwd: string, copy: Copy, changed: string[]): string[] {
  const folder = path.join(copy.root, cwd);
  const lists = fastGlob.sync(['*requirements*.txt', 'requirements/*.txt'], { cwd: folder }).sort();
  const isPackage =
    has(copy, cwd, 'setup.py') ||
    /^\[(?:project|build-system)\]/m.test(readTextOrEmpty(path.join(folder, 'pyproject.toml')));
  const isChanged = ['pyproject.toml', 'setup.py', 'setup.cfg'].some((file) =>
    changed.includes(path.posix.join(cwd, file)),
  );

  return [
    ...(lists.length > 0 ? [lists.map((list) => `-r ${shellWord(list)}`).join(' ')] : []),
    ...(isPackage && (lists.length === 0 || isChanged) ? ['-e ".[test,tests,dev]"'] : []),
  ];
}
