import fs from 'node:fs';
import path from 'node:path';
import { usageError } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { kiro } from './kiro.ts';
import { openSpec } from './openspec.ts';
import { ralphCheckList } from './ralph-check-list.ts';
import { backlog } from './records/backlog.ts';
import { beads } from './records/beads.ts';
import { ralphJson } from './records/ralph-json.ts';
import { taskMaster } from './records/task-master.ts';
import { specKit } from './spec-kit.ts';
import type { FormatName, ListedTask, ListFormat, TaskList } from './task-list.ts';

export type { FormatName, ListedTask, NotTaken, TaskList } from './task-list.ts';

/** A name may have several readers, as Ralph has for its JSON and for its check lists. */
const FORMATS: ListFormat[] = [specKit, kiro, openSpec, taskMaster, backlog, ralphJson, ralphCheckList, beads];

export { FORMAT_NAMES } from './task-list.ts';

/** Plain data, which can be stored to read or tick the list later. */
export interface FoundList {
  format: FormatName;
  path: string;
  /** Chooses one of the lists in a Task Master file. Store the `tag` that `readList` gave, as the current one may change. */
  tag?: string;
}

/** The lists that a path stands for: a list's file, its folder, or a folder above, up to a project's root. */
export function findLists(given: string, format?: FormatName): FoundList[] {
  const start = path.resolve(given);
  const found = readersOf(format).flatMap((reader) =>
    reader.find(start).map((list) => ({ format: reader.name, path: list })),
  );
  if (found.length > 0 || format === undefined) return found;

  return readersOf(format).flatMap((reader) =>
    (reader.findForced?.(start) ?? []).map((list) => ({ format, path: list })),
  );
}

/** The one list that a path stands for. With `format`, it is read as that format whatever it looks like. */
export function findList(given: string, format?: FormatName): FoundList {
  const [list, ...others] = findLists(given, format);
  const shown = displayPath(path.resolve(given));

  if (list === undefined) {
    const kind = format === undefined ? 'task list' : `${format} task list`;
    const message = fs.existsSync(given) ? `No ${kind} was found in ${shown}.` : `${shown} does not exist.`;
    const hint =
      'Name the file or folder of a list from Spec Kit, Kiro, OpenSpec, Task Master, Backlog.md, Ralph or beads, or a Markdown file with lines such as "- [ ] Add a test".';
    throw usageError('TASK_LIST_NOT_FOUND', message, hint);
  }
  if (others.length > 0) {
    const names = [list, ...others].map((found) => `${displayPath(found.path)} (${found.format})`);
    const message = `${shown} holds ${names.length} task lists: ${listSome(names, 20)}.`;
    throw usageError('TASK_LIST_AMBIGUOUS', message, 'Repeat the command with one of them.');
  }
  return list;
}

export function readList(list: FoundList): TaskList {
  return readerOf(list).read(list.path, list.tag);
}

/** `tasks` are from a `readList` of the list as it is now, and in its order. */
export function tickTasks(list: FoundList, tasks: ListedTask[]): Promise<void> {
  return readerOf(list).tick(list.path, tasks, list.tag);
}

export function ticksWithProgram({ format }: Pick<FoundList, 'format'>): boolean {
  return readersOf(format).some((reader) => reader.ticksWithProgram !== undefined);
}

function readersOf(format: FormatName | undefined): ListFormat[] {
  return FORMATS.filter((reader) => format === undefined || reader.name === format);
}

function readerOf(list: FoundList): ListFormat {
  const readers = readersOf(list.format);
  const reader =
    readers.find((candidate) => candidate.find(list.path).length > 0) ??
    readers.find((candidate) => candidate.findForced?.(list.path).length) ??
    readers[0];
  if (reader === undefined) throw new Error(`${list.format} has no reader`);
  return reader;
}
