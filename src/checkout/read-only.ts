import fs from 'node:fs';
import path from 'node:path';
import { GIT_HOOKS, isLink, type Snapshot } from '../snapshot/snapshot.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { lstatIfPresent, unlessGone, walk } from '../snapshot/walk.ts';
import { unique } from '../system/collections.ts';
import { messageOf, warningsFrom } from '../system/errors.ts';
import { foldersAbove, toFsPath } from '../system/file-names.ts';
import { removeTree } from '../system/files.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import type { ReadOnlySpec, WorkerCheckout } from './checkout.ts';
import { stampOf } from './ignored-files.ts';

/** Takes `preferredFolder` by creating it, unless another run has it. */
export function readOnlyCheckout({ folder, preferredFolder }: ReadOnlySpec): WorkerCheckout {
  // `mkdirSync` gives undefined when the folder was there already.
  const isClaimed = preferredFolder !== undefined && fs.mkdirSync(preferredFolder, { recursive: true }) !== undefined;
  const root = isClaimed ? preferredFolder : folder;
  let fillAgain = () => {};
  let links: string[] = [];
  let whenFilled = new Map<string, string>();

  const editedFiles = () => {
    const now = stampsIn(root);
    return unique([...whenFilled.keys(), ...now.keys()]).filter((file) => whenFilled.get(file) !== now.get(file));
  };

  return {
    root,
    isWorkspace: false,
    repository: null,
    relocate: (text) => text,
    // A copy has no `.git`, and git must not find some repository above it.
    environment: () => ({ GIT_CEILING_DIRECTORIES: path.dirname(root) }),
    fill(snapshot, isWanted = () => true) {
      fillAgain = () => {
        links = copyProjectFiles(snapshot, root, isWanted).droppedLinks;
        whenFilled = stampsIn(root);
      };
      fillAgain();
    },
    warnings() {
      const edits = editedFiles().sort();
      return warningsFrom({
        MIRROR_EDITS_DISCARDED:
          edits.length > 0 && `The worker's edits in the mirror were discarded: ${listSome(edits)}.`,
        MIRROR_LINKS_DROPPED:
          links.length > 0 && `Links that lead out of the mirror were left out of it: ${listSome(links)}.`,
      });
    },
    discardEdits() {
      if (editedFiles().length > 0) fillAgain();
    },
    close() {
      try {
        removeTree(root);
        return [];
      } catch (error) {
        return [{ code: 'MIRROR_LEFT', message: `The mirror could not be removed: ${messageOf(error)}` }];
      }
    },
  };
}

function stampsIn(root: string): Map<string, string> {
  if (lstatIfPresent(root) === undefined) return new Map();

  const { found } = walk({ workspace: root, skipsLongPaths: true });
  return new Map(found.map((file) => [file.path, stampOf(file)]));
}

/**
 * Replaces `root` with the wanted files of a snapshot, without ignored ones. Nothing in the copy shares storage with the
 * original or leads to it, so a link whose target is not copied is dropped.
 */
function copyProjectFiles(snapshot: Snapshot, root: string, isWanted: (file: string) => boolean) {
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
