import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { unique } from '../system/collections.ts';
import { ifPresent, readTextOrEmpty } from '../system/files.ts';
import { isFolder, isWithin } from '../system/paths.ts';
import { findProgram } from '../system/processes/launch.ts';

/* A package that is installed as editable in an environment outside the project would be imported from the user's checkout. */

const PROJECT_FILES = '**/{pyproject.toml,setup.py,setup.cfg}';
const NO_PROJECTS = '**/{node_modules,venv,vendor,third_party,test,tests,fixtures,example,examples,docs,build}/**';
const LIST_SITE_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';

/** The folders of a working tree from which Python may import its own packages, whatever folder it runs in. */
export function editableFolders(tree: string, env: NodeJS.ProcessEnv): string[] {
  const options = { cwd: tree, deep: 4, ignore: [NO_PROJECTS], followSymbolicLinks: false, suppressErrors: true };
  const projects = unique(fastGlob.sync(PROJECT_FILES, options).map((file) => path.resolve(tree, file, '..')));
  if (projects.length === 0 && env.VIRTUAL_ENV === undefined && env.CONDA_PREFIX === undefined) return [];

  const installed = siteFolders(tree, env).flatMap(foldersNamedIn);
  // A check may name an interpreter that is not on PATH. A project's own environment is copied, and needs no help.
  const usual = projects.flatMap((project) => {
    const source = path.join(project, 'src');
    return isFolder(source) ? source : [project, tree].some(hasEnvironment) ? [] : project;
  });
  return unique([...installed.filter((folder) => isWithin(tree, folder)), ...usual]);
}

const hasEnvironment = (folder: string) =>
  ['.venv', 'venv'].some((name) => fs.existsSync(path.join(folder, name, 'pyvenv.cfg')));

function siteFolders(workspace: string, env: NodeJS.ProcessEnv): string[] {
  const python = findProgram('python3', workspace, env) ?? findProgram('python', workspace, env);
  // An environment in the workspace is copied, and the paths in it are rewritten.
  if (python === undefined || isWithin(workspace, python)) return [];

  const options = { cwd: path.parse(workspace).root, env, encoding: 'utf8', timeout: 10_000 } as const;
  return spawnSync(python, ['-c', LIST_SITE_FOLDERS], options).stdout?.split(/\r?\n/).filter(Boolean) ?? [];
}

/** A `.pth` file lists folders to import from. A finder, which setuptools writes, maps each package to its own folder. */
function foldersNamedIn(site: string): string[] {
  return (ifPresent(() => fs.readdirSync(site)) ?? []).flatMap((name) => {
    const text = () => readTextOrEmpty(path.join(site, name));
    if (name.endsWith('.pth')) return text().split(/\r?\n/).filter(path.isAbsolute);
    if (!/^__editable__.*\.py$/.test(name)) return [];

    const mapping = /^MAPPING\b.*/m.exec(text())?.[0] ?? '';
    return [...mapping.matchAll(/': '([^']+)'/g)].map(([, folder = '']) => path.dirname(folder));
  });
}
