import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject, readTextOrEmpty } from '../system/files.ts';
import { relativePath } from '../system/paths.ts';
import { readUserJson } from '../system/user-json.ts';
import type { CheckOutcome } from './run-check.ts';

/*
 * Tells a check that a worktree cannot run from one that fails because the work is still to be done. A script or a module of
 * the project that is missing may be just what the worker is to write, so only tools, packages and ignored files count.
 */

interface Folders {
  /** The workspace in the worktree, and the worktree's root. */
  root: string;
  tree: string;
  /** The user's working tree. */
  repository: string;
}

const PROGRAM_NOT_FOUND = /(?:^|: )([^\s:]+): (?:command not found|not found|No such file or directory)$/m;
const IN_DEPENDENCIES = /(?:^|\/)(?:node_modules|\.?venv|vendor)\//;
const PYTHON_TOOL = /python[\d.]*: No module named '?(pytest|nose2?|tox|nox|coverage|mypy|ruff|flake8|pylint|black)\b/;
const NODE_PACKAGE = /Cannot find (?:module|package) '((?:@[^/']+\/)?[^./'][^/']*)/g;
const PYTHON_MODULE = /No module named '(\w+)'/g;
export const PYTHON_LISTS = ['requirements.txt', 'requirements-dev.txt', 'pyproject.toml', 'setup.cfg', 'setup.py'];
const NOT_FOUND = /ENOENT|No such file|Cannot find|not found|does not exist/i;

/** Completes a sentence that starts with the command. Null if the check did start. */
export function whyCannotStart({ failure, exitCode, outputTail, cwd, tests }: CheckOutcome, folders: Folders) {
  if (failure === null) return null;
  if (failure.code === 'CHECK_SETUP') return failure.reason;

  const folder = path.resolve(folders.root, cwd);
  const program = exitCode === 127 ? PROGRAM_NOT_FOUND.exec(outputTail)?.[1] : undefined;
  const isTool = program !== undefined && (!program.includes('/') || IN_DEPENDENCIES.test(program));
  const missing = (isTool && program) || PYTHON_TOOL.exec(outputTail)?.[1];
  if (missing) return `needs "${missing}", which is not installed`;

  // Where some tests pass, the check has started.
  if (tests !== null && tests.run > tests.failures + tests.errors + tests.skipped) return null;
  const name = [...outputTail.matchAll(NODE_PACKAGE)].find(([, one = '']) => isMissingPackage(one, folder, folders));
  if (name !== undefined) return `needs the package "${name[1]}", which is not installed`;

  const module = [...outputTail.matchAll(PYTHON_MODULE)].find(([, one = '']) => isDeclaredModule(one, folder, folders));
  if (module !== undefined) return `needs the package "${module[1]}", which is not installed`;

  const file = leftBehind(outputTail, folder, folders);
  return file === undefined ? null : `needs ${file}, which git ignores`;
}

function isMissingPackage(name: string, folder: string, { root, tree }: Folders): boolean {
  const projects = [folder, root, tree];
  const declares = (project: string) => {
    const manifest = orUndefined(() => readUserJson(path.join(project, 'package.json'))?.value);
    const lists = isJsonObject(manifest) ? [manifest.dependencies, manifest.devDependencies] : [];
    return lists.some((list) => isJsonObject(list) && name in list);
  };
  return projects.some(declares) && !projects.some((one) => fs.existsSync(path.join(one, 'node_modules', name)));
}

/** A requirement starts a line or a quoted item of a list. The project's own name, as in `name = "tool"`, is none. */
function isDeclaredModule(name: string, folder: string, { root, tree }: Folders): boolean {
  const spelling = name.replaceAll('_', '[-_.]');
  const requirement = new RegExp(
    `(?:^\\s*["']?|[[,]\\s*["'])(?:py(?:thon-)?)?${spelling}\\s*(?:$|[<>~!;["']|==|=\\s*["{][\\d^~*v ])`,
    'im',
  );
  const isOwn = new RegExp(`^\\s*(?:name|packages|py[-_]modules)\\s*=.*\\b${spelling}\\b`, 'im');
  const texts = [folder, root, tree].flatMap((one) =>
    PYTHON_LISTS.map((list) => readTextOrEmpty(path.join(one, list))),
  );
  return texts.some((text) => requirement.test(text)) && !texts.some((text) => isOwn.test(text));
}

/** A path that the output says is missing, and that the user's working tree has. */
function leftBehind(output: string, folder: string, { tree, repository }: Folders): string | undefined {
  const lines = output.split('\n').filter((line) => NOT_FOUND.test(line));
  const named = lines.flatMap((line) => [...line.matchAll(/['"]([^'"]+)['"]|([^\s'":]+): No such file/g)]);
  return named
    .map(([, quoted, bare]) => relativePath(tree, path.resolve(folder, quoted ?? bare ?? '')))
    .filter((file) => !file.startsWith('..') && !fs.existsSync(path.join(tree, file)))
    .find((file) => fs.existsSync(path.join(repository, file)));
}
