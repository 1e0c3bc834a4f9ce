import path from 'node:path';
import { isFileOfList, type ListEntry } from '../contract/list-entry.ts';
import { gitRecords } from '../git/git.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { ticksWithProgram } from './index.ts';
import { byList, tickEntries } from './tick-entries.ts';

/**
 * Ticks tasks in a checkout that is about to be committed, and returns the tracked files that have changed, from
 * `workspace`. A task that the committed list lacks is no fault: it may be among the user's uncommitted edits.
 */
export async function tickInCheckout(workspace: string, entries: ListEntry[]): Promise<string[]> {
  const lists = byList(entries).filter(
    ({ list }) =>
      isWithin(realPath(workspace), realPath(path.resolve(workspace, list.path))) && !ticksWithProgram(list),
  );
  if (lists.length === 0) return [];

  for (const one of lists) await tickEntries(workspace, one);
  const changed = await gitRecords(['diff', '--name-only', '--relative', '--no-renames', '-z', 'HEAD'], {
    cwd: workspace,
  });
  return changed.filter((file) => lists.some(({ list }) => isFileOfList(list, file)));
}
