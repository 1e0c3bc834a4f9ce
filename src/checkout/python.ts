import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../system/collections.ts';
import { ifPresent, readTextOrEmpty } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { findProgram } from '../system/processes/launch.ts';

/* A package that is installed as editable in an environment outside the project would be imported from the user's checkout. */

const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const LIST_SITE_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';

/** The folders of `workspace` from which Python may import the project's own packages, whatever folder it runs in. */
export function editableFolders(workspace: string, env: NodeJS.ProcessEnv): string[] {
  const isProject = PROJECT_FILES.some((file) => fs.existsSync(path.join(workspace, file)));
  if (!isProject && env.VIRTUAL_ENV === undefined && env.CONDA_PREFIX === undefined) return [];

  const installed = siteFolders(workspace, env).flatMap(foldersNamedIn);
  // A check may name an interpreter that is not on PATH.
  const hasOwnEnvironment = ['.venv', 'venv'].some((name) => fs.existsSync(path.join(workspace, name, 'pyvenv.cfg')));
  const usual =
    isProject && !hasOwnEnvironment
      ? [fs.existsSync(path.join(workspace, 'src')) ? path.join(workspace, 'src') : workspace]
      : [];
  return unique([...installed.filter((folder) => isWithin(workspace, folder)), ...usual]);
}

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
