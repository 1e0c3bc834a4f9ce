import path from 'node:path';
import { NOTEBOOK, type State } from '../../notebook/format.ts';
import { requireState } from '../../notebook/notebook.ts';
import { sessionPath } from './session.ts';

/** The notebook as it was before the latest run. */
export function goodCopyPath(root: string): string {
  return sessionPath(root, 'good', NOTEBOOK);
}

export function stateBefore(root: string): State {
  return requireState(path.dirname(goodCopyPath(root)));
}
