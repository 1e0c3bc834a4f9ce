import path from 'node:path';
import type { ListEntry } from '../contract/list-entry.ts';
import { groupBy } from '../system/collections.ts';
import { toAgentctlError, type Warning } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { type FoundList, readList, tickTasks } from './index.ts';
import { candidatesFor } from './match.ts';

/** One list, with the imported tasks that are to be ticked in it. */
export interface ListEntries {
  list: ListEntry;
  entries: ListEntry[];
}

export function byList(entries: ListEntry[]): ListEntries[] {
  const groups = groupBy(entries, ({ path: file, format, tag }) => JSON.stringify([file, format, tag]));
  return [...groups.values()].flatMap((group) => (group[0] ? { list: group[0], entries: group } : []));
}

function listAt(workspace: string, { path: file, format, tag }: ListEntry): FoundList {
  return { format, path: path.resolve(workspace, file), ...(tag !== undefined && { tag }) };
}

/**
 * Ticks tasks in a workspace's copy of their list. It can be repeated. It never throws, since the work has landed
 * whatever becomes of the list. With `onlyFind`, it gives the same warnings and writes nothing.
 */
export async function tickEntries(workspace: string, { list, entries }: ListEntries, { onlyFind = false } = {}) {
  const found = listAt(workspace, list);
  const notTicked = (entry: ListEntry, why: string): Warning => ({
    code: 'NOT_TICKED',
    message: `"${oneLine([entry.id, entry.text].join(' '), 100)}" is done, but was not ticked in ${oneLine(entry.path)}. ${why}`,
  });

  try {
    const { tasks } = readList(found);
    const matches = entries.map((entry) => ({ entry, candidates: candidatesFor(entry, tasks) }));
    const matched = new Set(matches.flatMap(({ candidates }) => (candidates.length === 1 ? candidates : [])));
    const open = tasks.filter((task) => matched.has(task) && task.state !== 'done');
    if (open.length > 0 && !onlyFind) await tickTasks(found, open);

    return matches.flatMap(({ entry, candidates }) => {
      if (candidates.length === 0) return notTicked(entry, 'The list no longer has a task with these words.');
      const isClear = candidates.length === 1 || candidates.every(({ state }) => state === 'done');
      return isClear
        ? []
        : notTicked(entry, `${candidates.length} tasks there read the same. Tick the right one yourself.`);
    });
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return entries.map((entry) => notTicked(entry, `${message} ${hint}`));
  }
}
