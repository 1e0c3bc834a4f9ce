import fs from 'node:fs';
import path from 'node:path';
import { cloneInto } from '../git/clone.ts';
import { git } from '../git/git.ts';
import { ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { readFolder } from '../system/file-names.ts';
import { removeTree } from '../system/files.ts';
import type { CleanCheckout } from './clean.ts';

/**
 * Gives a filled clean checkout what checks expect around a project: a git repository of its own with the same history
 * and, if the workspace is only a folder of its working tree, links to the rest of that tree. Without them, checks that
 * need them behave otherwise than in the workspace, which the proof notices.
 */
export async function addSurroundings(clean: CleanCheckout, snapshot: Snapshot): Promise<void> {
  const names = snapshot.prefix.split('/').filter(Boolean);
  const tree = path.resolve(clean.workspace, ...names.map(() => '..'));
  for (const [depth, inner] of names.entries()) {
    const [folder, copy] = [tree, clean.tree].map((root) => path.join(root, ...names.slice(0, depth)));
    if (folder !== undefined && copy !== undefined) linkSiblings(folder, copy, inner);
  }

  const head = ownRepository(snapshot)?.head;
  if (!head) return;

  await cloneInto(clean.tree, tree)
    .then(() => git(['read-tree', head], { cwd: clean.tree }))
    .catch(() => removeTree(path.join(clean.tree, '.git')));
}

function linkSiblings(folder: string, copy: string, kept: string): void {
  for (const name of readFolder(copy)) if (name !== kept) removeTree(path.join(copy, name));
  for (const name of readFolder(folder)) {
    if (name !== kept && name !== '.git') fs.symlinkSync(path.join(folder, name), path.join(copy, name), 'junction');
  }
}
