import path from 'node:path';
import { type Install, installAfterMove, installInto } from '../checkout/installers.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { foldersAbove } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import type { Work } from './work.ts';

/*
 * A worker may install what the project declares. Its own copy of those packages is not trusted, so the clean checkout
 * installs them again. A package that nothing declares is then simply not there.
 */

const DECLARATION =
  /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|uv|poetry|pdm|Gemfile|composer)\.lock|pyproject\.toml|setup\.(?:py|cfg)|[\w-]*requirements[\w/-]*\.txt|go\.mod|Gemfile|composer\.json)$/;
const INSTALLED_PACKAGE =
  /(?:node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json|\/([^/-]+)-[^/]*\.dist-info\/METADATA)$/;

/** The dependency folders into which the task's workers have installed declared packages. */
export function foldersToInstall(work: Work): string[] {
  // With Plug'n'Play, this one file may be all that Yarn writes in the project.
  const maps = pathsOf(work.outsidePatch).filter((file) => path.posix.basename(file) === '.pnp.cjs');
  return unique([...foldersWithDeclaredPackages(work), ...maps.map((file) => path.posix.join(file, '../.yarn'))]);
}

function foldersWithDeclaredPackages({ outsidePatch, changes, snapshot }: Work): string[] {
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

/** What to run in the filled clean checkout, and those of the `folders` for which nothing is known. */
export function planInstalls({ clean, changes, contract }: Work, folders: string[]) {
  const known = new Map(folders.map((folder) => [folder, installInto(folder, clean, pathsOf(changes))]));
  const afterMove = contract.checks.flatMap(({ cwd, command }) => {
    const makefile = /\bmake\b/.test(command) ? readTextOrEmpty(path.join(clean.root, cwd, 'Makefile')) : '';
    return installAfterMove(cwd, /\bpoetry\b/.test(`${command} ${makefile}`), clean);
  });

  const all: Install[] = [...known.values(), ...afterMove].flatMap((install) => install ?? []);
  return {
    installs: [...new Map(all.map((install) => [JSON.stringify(install), install])).values()],
    unknown: folders.filter((folder) => known.get(folder) === null),
  };
}
