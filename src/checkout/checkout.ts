import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { lstatIfPresent, walk } from '../snapshot/walk.ts';
import { unique } from '../system/collections.ts';
import { messageOf, type Warning, warningsFrom } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { stampOf } from './ignored-files.ts';
import { copyProjectFiles } from './provision.ts';

/**
 * - `shared`: the user's own workspace.
 * - `worktree`: a workspace in a git worktree that outlives the run. Its owner makes it with `createWorktree`, and
 *   removes it with `removeIfNothingIsLost`.
 * - `read-only`: a copy of the project's files for a worker to read. Edits to it are thrown away.
 *
 * No worker runs in the fourth kind, which is the `CleanCheckout` of `clean.ts`.
 */
export type CheckoutKind = 'shared' | 'worktree' | 'read-only';

/** Plain JSON, so that it can be part of a job. */
export interface CheckoutSpec {
  kind: CheckoutKind;
  /** An absolute path. Whatever is there is replaced, if the checkout is a copy. */
  folder: string;
  /** For a copy: where the conversation that is being resumed began. Some agents can resume only in that folder. */
  preferredFolder?: string | undefined;
}

/** A folder in which a worker or a check runs. Code that is handed one does not ask which kind it is. */
export interface Checkout {
  readonly root: string;
  /** The variables that programs in it need, on top of those that they inherit. */
  environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string>;
}

/** The checkout of a run's worker. */
export interface WorkerCheckout extends Checkout {
  /** Whether what happens in it happens in the workspace. If not, it is a copy. */
  readonly isWorkspace: boolean;
  /** Makes a copy afresh, from the files of a snapshot that `isWanted` allows. The workspace has its files already. */
  fill(snapshot: Snapshot, isWanted?: (file: string) => boolean): void;
  /** For after the worker: which of its edits will be thrown away, and which files it could not see. */
  warnings(): Warning[];
  /** Brings a copy back to how it was filled. In the workspace the edits are the work, and stay. */
  discardEdits(): void;
  /** For the end of the run: removes a copy, and returns a warning if it cannot. The workspace stays. */
  remove(): Warning[];
}

/**
 * Takes `preferredFolder` by creating it, unless another run has it. Record `root` before filling the checkout: after a
 * crash, `openCheckout({ kind, folder: root }).remove()` clears it away.
 */
export function openCheckout({ kind, folder, preferredFolder }: CheckoutSpec): WorkerCheckout {
  if (kind === 'shared' || kind === 'worktree') return workspaceAt(folder);

  // `mkdirSync` gives undefined when the folder was there already.
  const isClaimed = preferredFolder !== undefined && fs.mkdirSync(preferredFolder, { recursive: true }) !== undefined;
  return readOnlyCopyAt(isClaimed ? preferredFolder : folder);
}

function workspaceAt(root: string): WorkerCheckout {
  return {
    root,
    isWorkspace: true,
    fill: () => {},
    environment: () => ({}),
    warnings: () => [],
    discardEdits: () => {},
    remove: () => [],
  };
}

function readOnlyCopyAt(root: string): WorkerCheckout {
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
    remove() {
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
