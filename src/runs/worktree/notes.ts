import fs from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../../snapshot/walk.ts';
import { removeTree } from '../../system/files.ts';
import { readState } from './state.ts';

/* A flow's notes are renamed into each worktree of their task, and out of it again, so there is only ever one copy. */

/** Replaces what the worktree got under that name from the user's workspace. */
export function moveNotesIn(tree: string): void {
  const { notes } = readState(tree);
  if (notes === undefined || lstatIfPresent(notes.keptIn) === undefined) return;

  removeTree(notes.folder);
  fs.renameSync(notes.keptIn, notes.folder);
}

export function moveNotesOut(tree: string): void {
  const { notes, phase } = readState(tree);
  if (notes === undefined || phase !== 'ready' || lstatIfPresent(notes.keptIn) || !lstatIfPresent(notes.folder)) return;

  fs.mkdirSync(path.dirname(notes.keptIn), { recursive: true });
  fs.renameSync(notes.folder, notes.keptIn);
}
