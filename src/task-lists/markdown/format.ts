import path from 'node:path';
import { normalizeText } from '../../system/decode.ts';
import { usageError } from '../../system/errors.ts';
import { displayPath, isFile } from '../../system/paths.ts';
import { formatCount } from '../../system/text.ts';
import { readListFile, writeListFile } from '../list-file.ts';
import type { ListedTask, ListFormat, TaskList } from '../task-list.ts';
import { isTicked, withMark } from './box.ts';
import { addDependencies } from './dependencies.ts';
import { describeTask } from './describe.ts';
import { formatOf, isMarkdown, listsIn } from './find.ts';
import { linesNotTaken } from './not-taken.ts';
import { orderTasks, type Step } from './order.ts';
import { ancestry, type Item, readOutline } from './outline.ts';
import { type Dialect, detailsOf, rolesOf, stateOf } from './roles.ts';
import { plainWords } from './wording.ts';

const MOST_BOXES = 3000;

export function markdownFormat(dialect: Dialect): ListFormat {
  const candidates = (start: string) => (isFile(start) ? [start].filter(isMarkdown) : listsIn(start));
  return {
    name: dialect.name,
    find: (start) => candidates(start).filter((file) => formatOf(file) === dialect.name),
    findForced: (start) => candidates(start).filter((file) => file === start || path.dirname(file) === start),
    read: (file) => read(file, dialect),
    tick: async (file, tasks) => tick(file, tasks, dialect),
  };
}

function parse(file: string, dialect: Dialect) {
  const saved = readListFile(file);
  const outline = readOutline(normalizeText(saved.text), dialect.flatDetails);
  if (outline.items.length > MOST_BOXES) {
    const message = `${displayPath(file)} has more than ${formatCount(MOST_BOXES)} boxes, the limit for a task list.`;
    throw usageError('TASK_LIST_TOO_LARGE', message, 'Move its finished tasks to another file, or split it.');
  }
  const conflict = outline.lines.findIndex((text, line) => text.startsWith('<<<<<<< ') && !outline.code.has(line));
  if (conflict !== -1) {
    const message = `${displayPath(file)} has an unresolved merge conflict at line ${conflict + 1}.`;
    throw usageError('TASK_LIST_INVALID', message, 'Resolve it and repeat the command.');
  }
  return { saved, outline, roles: rolesOf(outline, dialect) };
}

function read(file: string, dialect: Dialect): TaskList {
  const { outline, roles } = parse(file, dialect);
  const key = (heading: string) =>
    plainWords(heading)
      .replace(/\s*[(:].*/, '')
      .toLowerCase();
  const optional = new Set(dialect.optionalSections?.(file).map(key));
  const steps = new Map<Item, Step>();

  for (const [item, { kind }] of roles) {
    if (kind !== 'task' && kind !== 'heading') continue;
    const state = stateOf(item, dialect, (heading) => optional.has(key(heading)));
    const task = { ...describeTask(item, roles, outline), dependsOn: [], state, file, line: item.line + 1 };
    const group = item.isParallel ? `${item.section.line} ${item.parent?.line} ${item.run}` : null;
    const parents = ancestry(item.parent).flatMap((parent) => steps.get(parent) ?? []);
    steps.set(item, { task, group, after: parents, related: [] });
  }
  addDependencies(steps, outline);

  return {
    format: dialect.name,
    name: nameOf(file),
    tasks: orderTasks(dialect.finish?.(steps, outline, file) ?? [...steps.values()]),
    context: dialect.context(file).filter((document) => document !== file),
    notTaken: linesNotTaken(outline, roles, file),
  };
}

function nameOf(file: string): string {
  const { name, dir } = path.parse(file);
  return /^tasks$/i.test(name) ? path.basename(dir) : name.replace(/^@/, '');
}

function tick(file: string, tasks: ListedTask[], dialect: Dialect): void {
  const { saved, outline, roles } = parse(file, dialect);
  const byLine = new Map([...roles.keys()].map((item) => [item.line + 1, item]));
  const ticked = new Set<Item>();
  const isDone = (item: Item) => isTicked(item.mark) || ticked.has(item);
  const isFinished = (item: Item): boolean =>
    item.children.every(
      (child) => child.hasStar || roles.get(child)?.kind === 'detail' || (isDone(child) && isFinished(child)),
    );

  for (const task of tasks) {
    const item = byLine.get(task.line ?? 0);
    if (item?.id !== task.id || item.title !== task.title) {
      const message = `${displayPath(file)} has changed: line ${task.line} is no longer "${task.title}". Nothing was ticked.`;
      throw usageError('TASK_LIST_CHANGED', message, 'Tick the task by hand.');
    }
    const role = roles.get(item);
    if (role?.kind !== 'heading') ticked.add(item);
    // A tool that counts every box would go on counting these as open.
    if (role?.kind === 'heading' || dialect.taskId === null) for (const box of detailsOf(item, roles)) ticked.add(box);
    // A parent with work of its own is a task, and is ticked for that work alone.
    for (const parent of ancestry(item.parent))
      if (roles.get(parent)?.kind === 'group' && isFinished(parent)) ticked.add(parent);
  }

  const count = (mark: string) => outline.items.filter((item) => item.mark === mark).length;
  const mark = count('x') === count('X') ? dialect.doneMark : count('x') > count('X') ? 'x' : 'X';
  // Lines and their endings take turns. These are the endings that `normalizeText` knows.
  const pieces = saved.text.split(/(\r\r\n|\r\n?|\n)/);
  for (const item of ticked)
    if (!isTicked(item.mark)) pieces[item.line * 2] = withMark(pieces[item.line * 2] ?? '', mark);

  const text = pieces.join('');
  if (text !== saved.text) writeListFile(file, { ...saved, text });
}
