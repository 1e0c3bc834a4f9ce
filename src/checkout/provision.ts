import fs from 'node:fs';
import path from 'node:path';
import { GIT_HOOKS, isLink, type Snapshot } from '../snapshot/snapshot.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { foldersAbove, readFolder, toFsPath } from '../system/file-names.ts';
import { removeTree } from '../system/files.ts';
import { isWithin, relativePath } from '../system/paths.ts';

/* The ways in which files get from the workspace into a checkout. */

/** Left out of a clean checkout, where what was compiled from other code could be taken for current. */
const BUILD_OUTPUT =
  /^(?:dist|build|out|target|bin|obj|coverage|cmake-build-.*|__pycache__|\.(?:next|nuxt|gradle|turbo|.*[-_]cache|agentctl))$/;
const PYTHON_ENVIRONMENT = /^(?:\.?venv|\.tox|\.nox)$/;
export const RECURSIVE_COPY = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };

/**
 * Replaces `root` with the wanted files of a snapshot, without ignored ones. Nothing in the copy shares storage with the
 * original or leads to it, so a link whose target is not copied is dropped.
 */
export function copyProjectFiles(snapshot: Snapshot, root: string, isWanted: (file: string) => boolean) {
  removeTree(root);
  fs.mkdirSync(root, { recursive: true });

  const wanted = [...snapshot.files].filter(([file, state]) => !state.ignored && isProjectFile(file) && isWanted(file));
  const folders = new Set(wanted.flatMap(([file]) => [...foldersAbove(file)]));
  for (const folder of folders) fs.mkdirSync(toFsPath(path.join(root, folder)), { recursive: true });

  const targets = new Set(['', ...folders, ...wanted.map(([file]) => file)]);
  const droppedLinks: string[] = [];
  for (const [file, state] of wanted) {
    const [source, copy] = [path.join(snapshot.workspace, file), path.join(root, file)];

    if (!isLink(state))
      unlessGone(() => fs.copyFileSync(toFsPath(source), toFsPath(copy), fs.constants.COPYFILE_FICLONE));
    else if (!copyLink(snapshot.workspace, file, root, targets)) droppedLinks.push(file);
  }
  return { droppedLinks };
}

function isProjectFile(file: string): boolean {
  return !file.startsWith(`${GIT_HOOKS}/`) && !file.split('/').some((name) => CACHE_FOLDERS.has(name));
}

/** Points the new link at the copy of the link's final target. False if there is no such copy. */
function copyLink(workspace: string, file: string, root: string, targets: Set<string>): boolean {
  const target = unlessGone(() => fs.realpathSync.native(toFsPath(path.join(workspace, file))));
  if (target === undefined || !isWithin(workspace, target) || !targets.has(relativePath(workspace, target)))
    return false;

  const relativeTarget = path.relative(path.dirname(path.join(workspace, file)), target) || '.';
  const isMade = unlessGone(() => {
    fs.symlinkSync(relativeTarget, toFsPath(path.join(root, file)));
    return true;
  });
  return isMade ?? false;
}

/** Adds what checks need beside the project's files: its ignored files and folders, without build output. */
export function copyDependencies(snapshot: Snapshot, root: string, isWanted: (file: string) => boolean): void {
  const { workspace, files, lens } = snapshot;
  const ignored = [...files].filter(([, state]) => state.ignored).map(([file]) => file);
  const dependencies = lens.skippedFolders.filter((folder) => !BUILD_OUTPUT.test(path.basename(folder)));

  for (const file of [...ignored, ...dependencies].filter(isWanted)) {
    const [source, copy] = [path.join(workspace, file), path.join(root, file)];
    const name = path.basename(file);
    fs.mkdirSync(toFsPath(path.dirname(copy)), { recursive: true });

    if (name === 'node_modules') linkPackages(source, copy, workspace, root);
    else if (PYTHON_ENVIRONMENT.test(name)) fs.symlinkSync(source, copy, 'junction');
    else unlessGone(() => fs.cpSync(source, copy, { ...RECURSIVE_COPY, filter: isCopyable }));
  }
}

/** Packages are linked, being large. One that is itself a link into the workspace is pointed at the copy instead. */
function linkPackages(source: string, copy: string, workspace: string, root: string): void {
  fs.mkdirSync(copy, { recursive: true });

  for (const name of unlessGone(() => readFolder(source)) ?? []) {
    const [from, to] = [path.join(source, name), path.join(copy, name)];
    const target = unlessGone(() => fs.realpathSync.native(from));
    if (target === undefined || /^\.(?:cache|vite)/.test(name)) continue;

    const inWorkspace = path.relative(workspace, target);
    const isOwnPackage = isWithin(workspace, target) && !inWorkspace.split(path.sep).includes('node_modules');
    if (name.startsWith('@') || name === '.bin') linkPackages(from, to, workspace, root);
    else fs.symlinkSync(isOwnPackage ? path.join(root, inWorkspace) : target, to, 'junction');
  }
}

function isCopyable(file: string): boolean {
  const stats = lstatIfPresent(file);
  return stats !== undefined && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink());
}
