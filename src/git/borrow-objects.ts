import path from 'node:path';
import { writeAtomically } from '../system/files.ts';
import type { GitFolders } from './locate.ts';

/** Lets the repository in `root` read another's objects. Every command loads this, so it is apart from what starts git. */
export function borrowObjects(root: string, { commonDir }: Pick<GitFolders, 'commonDir'>): void {
  const alternates = path.join(root, '.git', 'objects', 'info', 'alternates');
  writeAtomically(alternates, `${path.join(commonDir, 'objects')}\n`, { durable: false });
}
