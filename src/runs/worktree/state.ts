import type { Change } from '../../snapshot/snapshot.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { recordPath } from '../../system/worktree-folders.ts';

/** Where a task's worktree stands. It is written before each step that a kill could cut short. */
export interface WorktreeState {
  /** `releasing`: its work is saved here, and other files are still to be kept. `gone`: nothing in its folder matters. */
  phase: 'ready' | 'releasing' | 'gone';
  /** While it is not ready: the task's work so far, which the next worktree gets. */
  work: Change[];
  /** The setup that has run in it. */
  setup: string[];
  /** Why `accept` refused its work. The next worker gets a worktree that is up to date with the user's workspace. */
  outdated: string | null;
  /** A flow's folder of notes in the worktree, and where that is kept while the task has no worktree. */
  notes?: { folder: string; keptIn: string };
}

const NO_WORKTREE: WorktreeState = { phase: 'gone', work: [], setup: [], outdated: null };

export function readState(tree: string): WorktreeState {
  return readOwnJson<WorktreeState>(recordPath(tree, 'state.json')) ?? NO_WORKTREE;
}

export function saveState(tree: string, changes: Partial<WorktreeState>): void {
  writeAtomically(recordPath(tree, 'state.json'), JSON.stringify({ ...readState(tree), ...changes }));
}
