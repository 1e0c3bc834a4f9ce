import fs from 'node:fs';
import path from 'node:path';
import { checkAtRoot } from '../checks/discover.ts';
import type { Check } from '../contract/contract.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject, readTextOrEmpty } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { findProgram } from '../system/processes/launch.ts';
import { readUserJson } from '../system/user-json.ts';
import { nodeInstall, pythonInstall } from './installers.ts';

/* A worktree gets a copy of the user's packages. These are the installs for when that is not enough. */

const NODE_LOCKS = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'];
const PYTHON_LOCKS = ['uv.lock', 'poetry.lock'];
const PYTHON_LISTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'requirements-dev.txt'];
const PACKAGE_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

interface Folders {
  /** The worktree's root, and the user's. */
  root: string;
  repository: string;
  /** Where to look, from there: the root, and the folders that have dependencies or checks. */
  projects: string[];
}

/** For each project whose packages the user has not installed, or for which the worktree declares other ones. */
export function installsFor({ root, repository, projects }: Folders, env: NodeJS.ProcessEnv): Check[] {
  const copy = { root, tree: root, workspace: repository };
  const commands = projects.flatMap((project) => {
    const [ours, theirs] = [path.join(root, project), path.join(repository, project)];
    const environment = isOtherEnvironmentActive(repository, env) ? null : pythonFolderToInstall(ours, theirs);
    const changed = PYTHON_LISTS.filter((file) => differ(ours, theirs, [file])).map((file) =>
      path.posix.join(project, file),
    );
    return [
      needsNodeInstall(ours, theirs) ? nodeInstall(path.posix.join(project, 'node_modules'), copy) : null,
      environment === null ? null : pythonInstall(path.posix.join(project, environment), copy, changed),
    ].flatMap((install) => install?.commands.map((command) => ({ ...checkAtRoot(command), cwd: install.cwd })) ?? []);
  });

  const canRun = ({ command, cwd }: Check) =>
    command.startsWith('./') || findProgram(command.split(' ')[0] ?? '', path.join(root, cwd), env) !== undefined;
  return [...new Map(commands.filter(canRun).map((check) => [`${check.cwd} ${check.command}`, check])).values()];
}

function needsNodeInstall(ours: string, theirs: string): boolean {
  const declared = packagesIn(ours);
  const isInstalled = hasAny(theirs, ['node_modules', '.pnp.cjs']);
  return isInstalled
    ? declared !== packagesIn(theirs) || differ(ours, theirs, NODE_LOCKS)
    : hasAny(ours, NODE_LOCKS) && (declared !== '' || hasAny(ours, ['pnpm-workspace.yaml']));
}

function pythonFolderToInstall(ours: string, theirs: string): string | null {
  const installed = ['.venv', 'venv'].find((name) => hasAny(theirs, [`${name}/pyvenv.cfg`]));
  if (installed !== undefined) return differ(ours, theirs, [...PYTHON_LOCKS, ...PYTHON_LISTS]) ? installed : null;
  return hasAny(ours, PYTHON_LOCKS) ? '.venv' : null;
}

/** An installer would write to that environment, which is the user's. Conda's "base" is active in every shell, and is passed over. */
function isOtherEnvironmentActive(repository: string, env: NodeJS.ProcessEnv): boolean {
  const active = [
    env.VIRTUAL_ENV,
    env.UV_PROJECT_ENVIRONMENT,
    env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX,
  ];
  return active.some((folder) => folder !== undefined && !isWithin(repository, path.resolve(repository, folder)));
}

/** Empty if the folder's package.json names none. */
function packagesIn(folder: string): string {
  const manifest = orUndefined(() => readUserJson(path.join(folder, 'package.json'))?.value);
  const lists = isJsonObject(manifest) ? PACKAGE_FIELDS.map((field) => manifest[field] ?? {}) : [];
  return lists.some((list) => Object.keys(list).length > 0) ? JSON.stringify(lists) : '';
}

const hasAny = (folder: string, names: string[]) => names.some((name) => fs.existsSync(path.join(folder, name)));

const differ = (one: string, other: string, names: string[]) =>
  names.some((name) => readTextOrEmpty(path.join(one, name)) !== readTextOrEmpty(path.join(other, name)));
