import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { namesIn, onDisk } from '../system/file-names.ts';
import { isWithin } from '../system/paths.ts';
import { createMirror } from './mirror.ts';

/** What was compiled from the new code must not stand in for the old. */
const BUILD_OUTPUT =
  /^(?:dist|build|out|target|bin|obj|coverage|cmake-build-.*|__pycache__|\.(?:next|nuxt|gradle|turbo|.*[-_]cache|agentctl))$/;
const PYTHON_ENVIRONMENT = /^(?:\.?venv|\.tox|\.nox)$/;

/** A copy of a workspace in which its checks can run: its files, its ignored files and its dependencies. */
export function createScratchCopy(snapshot: Snapshot, root: string): void {
  const { workspace, files, lens } = snapshot;
  createMirror(snapshot, root, () => true);

  const ignored = [...files].filter(([, state]) => state.ignored).map(([file]) => file);
  const dependencies = lens.skippedFolders.filter((folder) => !BUILD_OUTPUT.test(path.basename(folder)));

  for (const file of [...ignored, ...dependencies]) {
    const [source, copy] = [path.join(workspace, file), path.join(root, file)];
    const name = path.basename(file);
    fs.mkdirSync(onDisk(path.dirname(copy)), { recursive: true });

    if (name === 'node_modules') linkPackages(source, copy, workspace, root);
    else if (PYTHON_ENVIRONMENT.test(name)) fs.symlinkSync(source, copy, 'junction');
    else copyTree(source, copy);
  }
}

function copyTree(source: string, copy: string): void {
  const options = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE, filter: isCopyable };
  unlessGone(() => fs.cpSync(source, copy, options));
}

/** Packages are linked, being large. One that is itself a link into the workspace is pointed at the copy instead. */
function linkPackages(source: string, copy: string, workspace: string, root: string): void {
  fs.mkdirSync(copy, { recursive: true });

  for (const name of unlessGone(() => namesIn(source)) ?? []) {
    const [from, to] = [path.join(source, name), path.join(copy, name)];
    const target = unlessGone(() => fs.realpathSync.native(from));
    if (target === undefined || /^\.(?:cache|vite)/.test(name)) continue;

    const way = path.relative(workspace, target);
    const isOwnPackage = isWithin(workspace, target) && !way.split(path.sep).includes('node_modules');
    if (name.startsWith('@') || name === '.bin') linkPackages(from, to, workspace, root);
    else fs.symlinkSync(isOwnPackage ? path.join(root, way) : target, to, 'junction');
  }
}

function isCopyable(file: string): boolean {
  const stats = lstatIfPresent(file);
  return stats !== undefined && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink());
}
