import { claimedPaths } from '../execution/discrepancies.ts';
import { type Observations, readObservations } from '../execution/observations.ts';
import { loadPlan, runPath } from '../runs/plan.ts';
import { type Change, pathsOf } from '../snapshot/snapshot.ts';
import { foldersAbove } from '../system/file-names.ts';
import { WrittenFiles } from '../workers/written-files.ts';
import type { TaskHistory } from './rules/standing.ts';

/* A snapshot shows that a file changed during a run, and not who changed it. A person may have been at work too. */

/** Tells whether a run's worker named the file of a change, in its answer or in its events. */
export function namedByWorker({ answer, writtenFiles }: Observations, workspace: string): (change: Change) => boolean {
  const claimed = new WrittenFiles();
  for (const { command } of answer?.answer.commands ?? []) claimed.add({ command });
  const listed = claimedPaths(answer?.answer.modifiedFiles ?? [], workspace);
  const named = new Set([...listed, ...claimed.list(workspace), ...writtenFiles]);

  // A folder's name covers the files that came or went with it, and not those edited in it.
  return ({ path, before, after }) =>
    named.has(path) ||
    ((before === null || after === null) && [...foldersAbove(path)].some((above) => named.has(above)));
}

/** The violations that a person has allowed and no worker has named, which are taken for that person's own edits. */
export function usersFilesIn({ runs }: TaskHistory): string[] {
  const rechecks = runs.filter(({ purpose }) => purpose === 'recheck');
  const allowed = new Set(rechecks.flatMap(({ id }) => pathsOf(loadPlan(id).recheck?.allowances ?? [])));

  for (const { id, workspace } of allowed.size === 0 ? [] : runs) {
    const observations = readObservations(runPath(id));
    for (const { path } of observations.changes.filter(namedByWorker(observations, workspace))) allowed.delete(path);
  }
  return [...allowed];
}
