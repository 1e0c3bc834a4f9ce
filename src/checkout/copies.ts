import path from 'node:path';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { lstatIfPresent, walk } from '../snapshot/walk.ts';
import { messageOf, type Warning, warningsFrom } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { copyDependencies, copyProjectFiles } from './provision.ts';

/* The kinds of `Checkout` that are copied from a snapshot. `checkout.ts` says what each method promises. */

abstract class Copy {
  readonly root: string;
  readonly isWorkspace = false;

  constructor(root: string) {
    this.root = root;
  }

  /** A copy has no `.git`, and git must not find some repository above it. */
  environment(_inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    return { GIT_CEILING_DIRECTORIES: path.dirname(this.root) };
  }

  remove(): Warning[] {
    try {
      removeTree(this.root);
      return [];
    } catch (error) {
      return [{ code: 'MIRROR_LEFT', message: `The mirror could not be removed: ${messageOf(error)}` }];
    }
  }
}

export class ReadOnlyCopy extends Copy {
  #fillAgain = () => {};
  #droppedLinks: string[] = [];
  #stampsWhenFilled = new Map<string, string>();

  fill(snapshot: Snapshot, isWanted: (file: string) => boolean = () => true): void {
    this.#fillAgain = () => this.fill(snapshot, isWanted);
    this.#droppedLinks = copyProjectFiles(snapshot, this.root, isWanted).droppedLinks;
    this.#stampsWhenFilled = stampsIn(this.root);
  }

  warnings(): Warning[] {
    const [edits, links] = [this.#editedFiles(), this.#droppedLinks];
    return warningsFrom({
      MIRROR_EDITS_DISCARDED:
        edits.length > 0 && `The worker's edits in the mirror were discarded: ${listSome(edits)}.`,
      MIRROR_LINKS_DROPPED:
        links.length > 0 && `Links that lead out of the mirror were left out of it: ${listSome(links)}.`,
    });
  }

  discardEdits(): void {
    if (this.#editedFiles().length > 0) this.#fillAgain();
  }

  #editedFiles(): string[] {
    const [before, now] = [this.#stampsWhenFilled, stampsIn(this.root)];
    return [...new Set([...before.keys(), ...now.keys()])].filter((file) => before.get(file) !== now.get(file)).sort();
  }
}

export class CleanCopy extends Copy {
  #fillAgain = () => {};

  fill(snapshot: Snapshot, isWanted: (file: string) => boolean = () => true): void {
    this.#fillAgain = () => this.fill(snapshot, isWanted);
    copyProjectFiles(snapshot, this.root, isWanted);
    copyDependencies(snapshot, this.root, isWanted);
  }

  /** A Python package that is installed as editable would otherwise be imported from the workspace. */
  override environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    const folders = [path.join(this.root, 'src'), this.root, inherited.PYTHONPATH].filter(Boolean);
    return { ...super.environment(inherited), PYTHONPATH: folders.join(path.delimiter) };
  }

  warnings(): Warning[] {
    return [];
  }

  /** Always afresh, since checks also write to caches, and a build tool could take their output for current. */
  discardEdits(): void {
    this.#fillAgain();
  }
}

/** For each file, a text that changes whenever the file is written or replaced. */
function stampsIn(root: string): Map<string, string> {
  if (lstatIfPresent(root) === undefined) return new Map();

  const { found } = walk({ workspace: root, skipsLongPaths: true });
  return new Map(found.map(({ path: file, size, ctimeMs, ino }) => [file, `${size}:${ctimeMs}:${ino}`]));
}
