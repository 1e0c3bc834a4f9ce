import path from 'node:path';
import { NOTEBOOK, type NotebookState } from '../../notebook/format.ts';
import { requireState, restoreGoodCopy, saveGoodCopy } from '../../notebook/notebook.ts';
import { notebookRootOf } from './folders.ts';
import { type LongrunRecord, sessionPath } from './record.ts';

/* The copy of the notebook that is put back if a worker breaks a page. */

export function backUpPages(session: LongrunRecord): void {
  saveGoodCopy(notebookRootOf(session), goodCopyPath(session.root));
}

/** Puts back the pages that are missing or broken, and says what was wrong. */
export function restorePages(session: LongrunRecord): string[] {
  return restoreGoodCopy(notebookRootOf(session), goodCopyPath(session.root), session.objective);
}

/** The notebook as it was before the latest run. */
function goodCopyPath(root: string): string {
  return sessionPath(root, 'good', NOTEBOOK);
}

export function stateBefore(root: string): NotebookState {
  return requireState(path.dirname(goodCopyPath(root)));
}
