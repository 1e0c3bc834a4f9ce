import path from 'node:path';
import { moveOutScaffoldedGit } from '../../../checkout/keep-work.ts';
import { sortUncommitted } from '../../../checkout/uncommitted.ts';
import type { RunRecord } from '../../../ledger/runs.ts';
import { observationsOf } from '../../../runs/stored-run.ts';
import type { Warning } from '../../../system/errors.ts';
import { homePath } from '../../../system/home.ts';
import { originOf } from '../../../system/worktree-folders.ts';
import { checkoutOf } from './record.ts';

/** A step's commit could not hold the files of a repository that one of its `runs` has made in the worktree `tree`. */
export async function makeScaffoldsPlain(tree: string, runs: RunRecord[]): Promise<Warning[]> {
  const worktree = {
    checkout: checkoutOf({ root: originOf(tree), tree }),
    copied: [],
    runs: runs.map(({ id, workspace }) => {
      const { snapshots, changes, checkChanges } = observationsOf(id);
      return { workspace, snapshots, workerChanges: changes, checkChanges };
    }),
    owner: { id: path.basename(tree) },
    keptFolder: homePath('kept'),
  };
  return runs.length === 0 ? [] : moveOutScaffoldedGit(worktree, (await sortUncommitted(worktree)).nested);
}
