import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { installCommands } from '../proof/install.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject, readTextOrEmpty } from '../system/files.ts';
import { findProgram } from '../system/processes/launch.ts';
import { readUserJson } from '../system/user-json.ts';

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
  const commands = projects.flatMap((project) => {
    const [ours, theirs] = [path.join(root, project), path.join(repository, project)];
    const folders = [nodeFolderToInstall(ours, theirs), pythonFolderToInstall(ours, theirs, env)];
    return folders.flatMap((name) => (name && installCommands(path.posix.join(project, name), root, repository)) || []);
  });

  const canRun = ({ command, cwd }: Check) =>
    command.startsWith('./') || findProgram(command.split(' ')[0] ?? '', path.join(root, cwd), env) !== undefined;
  return [...new Map(commands.filter(canRun).map((check) => [`${check.cwd} ${check.command}`, check])).values()];
}

function nodeFolderToInstall(ours: string, theirs: string): string | null {
  const declared = packagesIn(ours);
  const isInstalled = hasAny(theirs, ['node_modules', '.pnp.cjs']);
  const isDue = isInstalled
    ? declared !== packagesIn(theirs) || differ(ours, theirs, NODE_LOCKS)
    : hasAny(ours, NODE_LOCKS) && (declared !== '' || hasAny(ours, ['pnpm-workspace.yaml']));
  return isDue ? 'node_modules' : null;
}

function pythonFolderToInstall(ours: string, theirs: string, env: NodeJS.ProcessEnv): string | null {
  const installed = ['.venv', 'venv'].find((name) => hasAny(theirs, [`${name}/pyvenv.cfg`]));
  if (installed !== undefined) return differ(ours, theirs, [...PYTHON_LOCKS, ...PYTHON_LISTS]) ? installed : null;
  // Poetry would install into the active environment, which is the user's.
  return hasAny(ours, PYTHON_LOCKS) && env.VIRTUAL_ENV === undefined && env.CONDA_PREFIX === undefined ? '.venv' : null;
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
