import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import { git } from '../git/git.ts';
import { modifiedFilesOf } from '../job/observations.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { runWithTheWork } from '../runs/run-of-task.ts';
import { verifiedFile } from '../runs/sealed.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { countLinesOfAll, type LineCounts, readNumstat } from '../snapshot/patch.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { requireWorkLeftBy } from './current-work.ts';

export interface FileStat {
  /** From the workspace's root, like `modifiedFiles`. */
  path: string;
  added: number;
  removed: number;
  isBinary: boolean;
  /** Its content was not kept, being secret or too large, so its lines are not counted. */
  isLeftOut?: true;
}

/** The lines that a run added and removed in each file. With `task`, those of the task's whole change as the run left it. */
export async function diffStatOf(run: RunRecord, { task = false } = {}): Promise<FileStat[]> {
  if (task) {
    const { changes, snapshot } = requireWorkLeftBy(run);
    const counts = changes.length === 0 ? undefined : await countLinesOfAll(changes, snapshot);
    return pathsOf(changes).map((file) => statOf(file, counts?.get(file)));
  }

  // The sealed patch is counted, because it outlasts the snapshots. In a repository's subfolder git would skip paths.
  const patch = verifiedFile(run, 'patch');
  const numstat = ['apply', '--numstat', '-z', '--whitespace=nowarn'];
  const counts = patch && readNumstat(await git([...numstat, patch], { cwd: path.parse(patch).root }));
  const { tree, workspace } = loadPlan(run.id);
  const inPatch = (file: string) => path.posix.join(...path.relative(tree, workspace).split(path.sep), file);
  return modifiedFilesOf(observationsOf(run.id)).map((file) =>
    statOf(file, counts ? counts.get(inPatch(file)) : undefined),
  );
}

/** The whole change of a task. Null while it is being worked on, and if its snapshots are gone. */
export async function changeOfTask(taskRef: number): Promise<FileStat[] | null> {
  const run = runWithTheWork(loadHistory(taskRef));
  return run === undefined || isLive(run) ? null : diffStatOf(run, { task: true }).catch(() => null);
}

function statOf(file: string, counts: LineCounts | 'binary' | undefined): FileStat {
  const uncounted = { path: file, added: 0, removed: 0, isBinary: counts === 'binary' };
  if (counts === undefined) return { ...uncounted, isLeftOut: true };
  return counts === 'binary' ? uncounted : { ...uncounted, ...counts };
}
