import fs from 'node:fs';
import path from 'node:path';
import { openCheckout } from '../../../checkout/open.ts';
import type { Worktree } from '../../../checkout/worktree.ts';
import { slugify } from '../../../contract/draft.ts';
import { locate } from '../../../git/locate.ts';
import { firstPathOf, projectOf } from '../../../project/identity.ts';
import { ifPresent, readOwnJson, writeAtomically } from '../../../system/files.ts';
import { sha256 } from '../../../system/hash.ts';
import { homePath } from '../../../system/home.ts';
import { isFolder } from '../../../system/paths.ts';
import {
  originOf,
  recordPath,
  WORKTREE_RECORDS,
  worktreeAround,
  worktreePath,
} from '../../../system/worktree-folders.ts';

/* What is known of a phase's worktree. It lets commands that are typed in the user's checkout find the phase. */

/** A plan of the user's work tree `root`, and the worktree `tree` in which it runs. */
export interface PhaseWorktree {
  root: string;
  dir: string;
  tree: string;
}

export interface PhaseRecord {
  dir: string;
  branch: string;
  /** Only an `open` one has a folder that matters. `due`: it is to be made. `complete`: the branch has all of its work. */
  stage: 'due' | 'open' | 'complete';
  /** The plan as it was last copied from the user's checkout: the branch there, and each file's bytes in base64. */
  copied?: { branch: string | null; files: Record<string, string> } | undefined;
}

const RECORD = 'phase.json';

export function phaseWorktree(root: string, dir: string): PhaseWorktree {
  const { key } = projectOf(root);
  const hash = sha256(JSON.stringify([key, firstPathOf(key, root), dir])).slice(0, 8);
  return { root, dir, tree: worktreePath(`phase-${slugify(dir)}-${hash}`) };
}

export function checkoutOf({ root, tree }: Pick<PhaseWorktree, 'root' | 'tree'>): Worktree {
  return openCheckout({ kind: 'worktree', folder: tree, repository: root });
}

export function readRecord(tree: string): PhaseRecord | undefined {
  return readOwnJson<PhaseRecord>(recordPath(tree, RECORD));
}

export function saveRecord(tree: string, record: PhaseRecord): void {
  writeAtomically(recordPath(tree, RECORD), JSON.stringify(record));
}

/** Holds the plan's files, laid out as in the worktree, while there is no worktree. */
export const keptPlanRoot = (tree: string): string => recordPath(tree, 'plan');

export function isPhaseWorktree(tree: string): boolean {
  return worktreeAround(tree) === tree && readRecord(tree) !== undefined;
}

export function isOpen({ tree }: PhaseWorktree): boolean {
  return readRecord(tree)?.stage === 'open' && isFolder(path.join(tree, '.git'));
}

/** The work tree around a folder. A command that is typed in a phase's worktree means the user's work tree behind it. */
export function usersTreeOf(folder: string): string {
  const { tree } = locate(folder);
  return isPhaseWorktree(tree) ? originOf(tree) : tree;
}

/** The work tree that holds the plan's progress. */
export function workingRootOf(root: string, dir: string): string {
  const place = phaseWorktree(root, dir);
  return isOpen(place) ? place.tree : root;
}

/** The plans of this work tree that have run in a worktree. The branch that the user is on may lack them. */
export function dirsWithWorktree(root: string): string[] {
  const names = ifPresent(() => fs.readdirSync(homePath(WORKTREE_RECORDS))) ?? [];
  return names.map(worktreePath).flatMap((tree) => {
    const dir = originOf(tree) === root ? readRecord(tree)?.dir : undefined;
    return dir ?? [];
  });
}
