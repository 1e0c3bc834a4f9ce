import fs from 'node:fs';
import path from 'node:path';
import { HOOKS, isLink, type Snapshot } from '../snapshot/snapshot.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { lstatIfPresent, unlessGone, walk } from '../snapshot/walk.ts';
import { foldersAbove, onDisk } from '../system/file-names.ts';
import { removeTree } from '../system/files.ts';
import { isWithin, relativePath } from '../system/paths.ts';

export interface Mirror {
  root: string;
  /** Links that were left out, because they lead somewhere that is not in the mirror. */
  droppedLinks: string[];
  /** The files that have been created, changed or deleted in the mirror since it was made. */
  edits(): string[];
}

/** Copies the wanted files of a snapshot to `root`. Nothing in the copy shares storage with, or leads to, the original. */
export function createMirror(snapshot: Snapshot, root: string, isWanted: (path: string) => boolean): Mirror {
  removeTree(root);
  fs.mkdirSync(root, { recursive: true });

  const wanted = [...snapshot.files].filter(([file, state]) => !state.ignored && isProjectFile(file) && isWanted(file));
  const folders = new Set(wanted.flatMap(([file]) => [...foldersAbove(file)]));
  for (const folder of folders) fs.mkdirSync(onDisk(path.join(root, folder)), { recursive: true });

  const targets = new Set(['', ...folders, ...wanted.map(([file]) => file)]);
  const droppedLinks: string[] = [];
  for (const [file, state] of wanted) {
    const [source, copy] = [path.join(snapshot.workspace, file), path.join(root, file)];

    if (!isLink(state)) unlessGone(() => fs.copyFileSync(onDisk(source), onDisk(copy), fs.constants.COPYFILE_FICLONE));
    else if (!copyLink(snapshot.workspace, file, root, targets)) droppedLinks.push(file);
  }

  const atFirst = stampsIn(root);
  return { root, droppedLinks, edits: () => differingKeys(atFirst, stampsIn(root)) };
}

function isProjectFile(file: string): boolean {
  return !file.startsWith(`${HOOKS}/`) && !file.split('/').some((name) => CACHE_FOLDERS.has(name));
}

/** Points the copy at the mirror's own version of the link's final target. */
function copyLink(workspace: string, file: string, root: string, targets: Set<string>): boolean {
  const target = unlessGone(() => fs.realpathSync.native(onDisk(path.join(workspace, file))));
  if (target === undefined || !isWithin(workspace, target) || !targets.has(relativePath(workspace, target)))
    return false;

  const way = path.relative(path.dirname(path.join(workspace, file)), target) || '.';
  return (
    unlessGone(() => {
      fs.symlinkSync(way, onDisk(path.join(root, file)));
      return true;
    }) ?? false
  );
}

function stampsIn(root: string): Map<string, string> {
  if (lstatIfPresent(root) === undefined) return new Map();

  const never = () => false;
  const plan = {
    prefix: '',
    outerRules: [],
    ruleText: () => undefined,
    isUnwatched: never,
    staysSkipped: never,
    isRepository: never,
    skipsLongPaths: true,
  };
  const { found } = walk({ workspace: root, ...plan });
  return new Map(found.map(({ path: file, size, ctimeMs, ino }) => [file, `${size}:${ctimeMs}:${ino}`]));
}

function differingKeys(first: Map<string, string>, second: Map<string, string>): string[] {
  return [...new Set([...first.keys(), ...second.keys()])].filter((key) => first.get(key) !== second.get(key)).sort();
}
