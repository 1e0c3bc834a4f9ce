import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { checkAtRoot } from '../checks/discover.ts';
import type { Check } from '../contract/contract.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { foldersAbove } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { shellWord } from '../system/text.ts';
import type { Work } from './work.ts';

/*
 * A worker may install what the project declares. Its own copy of those packages is not trusted, so the clean checkout
 * installs them again. A package that nothing declares is then simply not there.
 */

const DECLARATION =
  /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|uv|poetry|pdm|Gemfile|composer)\.lock|pyproject\.toml|setup\.(?:py|cfg)|[\w-]*requirements[\w/-]*\.txt|go\.mod|Gemfile|composer\.json)$/;
const INSTALLED_PACKAGE =
  /(?:node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json|\/([^/-]+)-[^/]*\.dist-info\/METADATA)$/;

const NODE_INSTALLS = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install --frozen-lockfile',
  'bun.lockb': 'bun install --frozen-lockfile',
  'package-lock.json': 'npm install --no-save --include=dev --prefer-offline --no-audit --no-fund',
};

/** The dependency folders into which the task's workers have installed declared packages. */
export function foldersToInstall({ outsidePatch, changes, snapshot }: Work): string[] {
  const changed = pathsOf(outsidePatch.filter(({ kind }) => kind === 'dependency'));
  if (changed.length === 0) return [];

  const declarations = snapshot.files.keys().filter((file) => DECLARATION.test(file));
  const declared = new Set(
    declarations.flatMap((file) => wordsIn(readTextOrEmpty(path.join(snapshot.workspace, file)))),
  );
  const isDeclaredPackage = (file: string) => {
    const [, nodePackage, pythonPackage] = INSTALLED_PACKAGE.exec(file) ?? [];
    return wordsIn(nodePackage ?? pythonPackage ?? '').some((name) => declared.has(name));
  };
  if (!pathsOf(changes).some((file) => DECLARATION.test(file)) && !changed.some(isDeclaredPackage)) return [];

  const skipped = new Set(snapshot.lens.skippedFolders);
  return unique(changed.flatMap((file) => [...foldersAbove(file)].findLast((folder) => skipped.has(folder)) ?? []));
}

const wordsIn = (text: string) =>
  text
    .toLowerCase()
    .replace(/[_.]/g, '-')
    .match(/[@a-z\d][a-z\d/-]*/g) ?? [];

/** The commands that bring a dependency folder of the checkout at `root` up to date. Null if none are known. */
export function installCommands(folder: string, root: string, workspace: string): Check[] | null {
  const parent = path.posix.dirname(folder);
  const has = (...file: string[]) => fs.existsSync(path.join(root, ...file));
  const inFolder = (cwd: string, commands: string[]) => commands.map((command) => ({ ...checkAtRoot(command), cwd }));

  if (path.posix.basename(folder) === 'node_modules') {
    for (const cwd of [...foldersAbove(folder), '.']) {
      const [, command] = Object.entries(NODE_INSTALLS).find(([lock]) => has(cwd, lock)) ?? [];
      if (command !== undefined) return inFolder(cwd, [command]);
    }
    return inFolder(parent, has(parent, 'package.json') ? [NODE_INSTALLS['package-lock.json']] : []);
  }
  if (!fs.existsSync(path.join(workspace, folder, 'pyvenv.cfg'))) return null;
  if (has(parent, 'uv.lock')) return inFolder(parent, ['uv sync --frozen --all-extras']);

  const name = path.posix.basename(folder);
  const python = shellWord(`./${name}/${process.platform === 'win32' ? 'Scripts' : 'bin'}/python`);
  const create = has(folder, 'pyvenv.cfg') ? [] : [`python3 -m venv ${shellWord(name)}`];
  if (has(parent, 'poetry.lock')) return inFolder(parent, [...create, 'poetry install --no-interaction']);

  const lists = fastGlob.sync(['*requirements*.txt', 'requirements/*.txt'], { cwd: path.join(root, parent) }).sort();
  const isPackage = has(parent, 'pyproject.toml') || has(parent, 'setup.py');
  const wanted =
    lists.length > 0 ? lists.map((list) => `-r ${shellWord(list)}`) : isPackage ? ['-e ".[test,tests,dev]"'] : [];
  return inFolder(parent, [...create, ...(wanted.length > 0 ? [`${python} -m pip install ${wanted.join(' ')}`] : [])]);
}
