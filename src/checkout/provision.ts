import fs from 'node:fs';
import path from 'node:path';
import { GIT_HOOKS, isLink, type Snapshot } from '../snapshot/snapshot.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { unlessGone } from '../snapshot/walk.ts';
import { foldersAbove, toFsPath } from '../system/file-names.ts';
import { removeTree } from '../system/files.ts';
import { isWithin, relativePath } from '../system/paths.ts';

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
