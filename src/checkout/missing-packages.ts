import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PYTHON_LISTS } from '../checks/cannot-start.ts';
import { checkAtRoot } from '../checks/discover.ts';
import { withVariables } from '../checks/shell.ts';
import type { Check } from '../contract/contract.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject, readTextOrEmpty } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { findProgram } from '../system/processes/launch.ts';
import { readUserJson } from '../system/user-json.ts';
import { type Install, NODE_LOCKS, nodeInstall, pythonInstall } from './installers.ts';

/* A worktree gets a copy of the user's packages. These are the installs for when that is not enough. */

const PYTHON_LOCKS = ['uv.lock', 'poetry.lock'];
const PACKAGE_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

interface Folders {
  /** The worktree's root, and the user's. */
  root: string;
  repository: string;
  /** Where to look, from there: the root, and the folders that have dependencies or checks. */
  projects: string[];
}

/** For each project whose packages the user has not installed or cannot share, or for which the worktree declares other ones. */
export function installsFor({ root, repository, projects }: Folders, env: NodeJS.ProcessEnv): Check[] {
  const copy = { root, tree: root, workspace: repository };
  const installs = projects.flatMap((project) => {
    const [ours, theirs] = [path.join(root, project), path.join(repository, project)];
    const environment = isOtherEnvironmentActive(repository, env) ? null : pythonFolderToInstall(ours, theirs);
    const changed = PYTHON_LISTS.filter((file) => differ(ours, theirs, [file])).map((file) =>
      path.posix.join(project, file),
    );
    return [
      needsNodeInstall(ours, theirs, repository) ? nodeInstall(path.posix.join(project, 'node_modules'), copy) : null,
      environment === null ? null : pythonInstall(path.posix.join(project, environment), copy, changed),
    ].flatMap((install) => install ?? []);
  });

  const canRun = ({ commands: [first = ''], cwd }: Install) =>
    first.startsWith('./') || findProgram(first.split(' ')[0] ?? '', path.join(root, cwd), env) !== undefined;
  const checks = installs
    .filter(canRun)
    .flatMap(({ commands, cwd, target = {} }) =>
      commands.map((command) => ({ ...checkAtRoot(withVariables(command, target)), cwd })),
    );
  return [...new Map(checks.map((check) => [`${check.cwd} ${check.command}`, check])).values()];
}

function needsNodeInstall(ours: string, theirs: string, repository: string): boolean {
  // Yarn's Plug'n'Play finds its cache by a path from the project, which leads nowhere from a copy.
  if (hasAny(theirs, ['.pnp.cjs'])) return true;

  const [declared, usersDeclared] = [packagesIn(ours), packagesIn(theirs)];
  const isInstalled = hasAny(theirs, ['node_modules']);
  if (isInstalled && (!isDeepStrictEqual(declared, usersDeclared) || differ(ours, theirs, NODE_LOCKS))) return true;
  if (!hasAny(ours, NODE_LOCKS)) return false;

  // The user may have accepted a task that added a package, and not have installed that yet.
  const lacks = (name: string) => ![theirs, repository].some((folder) => hasAny(folder, [`node_modules/${name}`]));
  const hasMembers = declared.workspaces !== undefined || hasAny(ours, ['pnpm-workspace.yaml']);
  return (
    Object.keys({ ...declared.dependencies, ...declared.devDependencies }).some(lacks) || (hasMembers && !isInstalled)
  );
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

/** The parts of the folder's package.json that say what is to be installed. */
function packagesIn(folder: string): Record<string, object | undefined> {
  const manifest = orUndefined(() => readUserJson(path.join(folder, 'package.json'))?.value);
  const fields = isJsonObject(manifest) ? Object.entries(manifest) : [];
  return Object.fromEntries(
    fields.flatMap(([name, list]) => (PACKAGE_FIELDS.includes(name) && list instanceof Object ? [[name, list]] : [])),
  );
}

const hasAny = (folder: string, names: string[]) => names.some((name) => fs.existsSync(path.join(folder, name)));

const differ = (one: string, other: string, names: string[]) =>
  names.some((name) => readTextOrEmpty(path.join(one, name)) !== readTextOrEmpty(path.join(other, name)));
