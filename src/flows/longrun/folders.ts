import fs from 'node:fs';
import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { notebookPath } from '../../notebook/notebook.ts';
import { taskWorktree } from '../../runs/worktree/choose.ts';
import { readState, saveState } from '../../runs/worktree/state.ts';
import { isFolder } from '../../system/paths.ts';
import { type LongrunRecord, sessionPath } from './record.ts';

/* Where a long run keeps its work and its notebook. `root` is always the user's workspace. */

/** The workspace in its worktree. Null if it has none now. */
export function worktreeFolderOf(session: LongrunRecord): string | null {
  if (!session.worktree || readState(taskWorktree(session.task)).phase !== 'ready') return null;
  const folder = workspaceInWorktree(session);
  return isFolder(folder) ? folder : null;
}

/**
 * The folder that holds the notebook now. In a worktree the notebook lies beside the work. It waits in the home while there
 * is no worktree, and comes to the user's workspace when the long run is done.
 */
export function notebookRootOf(session: LongrunRecord): string {
  if (!session.worktree || session.stretch.ending?.outcome === 'done') return session.root;

  const kept = keptNotebookRoot(session);
  return fs.existsSync(notebookPath(kept)) ? kept : (worktreeFolderOf(session) ?? kept);
}

/** For a workspace that may have no long run. */
export function notebookRootIn(root: string, session: LongrunRecord | undefined): string {
  return session === undefined ? root : notebookRootOf(session);
}

export function keptNotebookRoot({ root, task }: LongrunRecord): string {
  return sessionPath(root, 'notebooks', task.taskId);
}

/** Has whoever makes or removes the task's worktree move the notebook in and out. */
export function attachNotebook(session: LongrunRecord): void {
  const notes = { folder: notebookPath(workspaceInWorktree(session)), keptIn: notebookPath(keptNotebookRoot(session)) };
  saveState(taskWorktree(session.task), { notes });
}

function workspaceInWorktree({ root, task }: LongrunRecord): string {
  return path.join(taskWorktree(task), path.relative(locate(root).tree, root));
}
