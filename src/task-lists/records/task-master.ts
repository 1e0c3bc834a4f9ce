import path from 'node:path';
import * as z from 'zod';
import { orUndefined, usageError } from '../../system/errors.ts';
import { isJsonObject, type JsonObject } from '../../system/files.ts';
import { displayPath, isFile } from '../../system/paths.ts';
import { listSome, oneLine, plural } from '../../system/text.ts';
import { filesIn } from '../markdown/find.ts';
import type { ListFormat, NotTaken } from '../task-list.ts';
import { arrange } from './arrange.ts';
import { itemsToTick } from './family.ts';
import * as field from './item.ts';
import { brokenEntry, type JsonList, lineOf, readJsonList, writeMarks, wrongShape } from './json-list.ts';

const DEFAULT_TAG = 'master';

const taskSchema = z.object({
  id: field.text,
  title: field.text,
  description: field.text,
  details: field.text,
  testStrategy: field.text,
  acceptanceCriteria: field.texts,
  status: field.text,
  priority: field.priority(2),
  dependencies: field.ids,
  subtasks: z.unknown().optional(),
});
const tagSchema = z.object({ tasks: z.array(z.unknown()) });

interface TaskItem extends field.Item {
  object: unknown;
  /** What `task-master next` sorts by, before the id. */
  rank: number[];
}

export const taskMaster: ListFormat = {
  name: 'task-master',

  find(start) {
    if (isFile(start)) return start.endsWith('.json') && (isInOwnFolder(start) || hasTasks(start)) ? [start] : [];

    const [current] = filesIn(start, '.taskmaster/tasks/tasks.json');
    if (current !== undefined) return [current];
    return filesIn(start, 'tasks/tasks.json', 'tasks.json').filter((file) => isInOwnFolder(file) || hasTasks(file));
  },

  findForced: (start) => (isFile(start) ? [start] : []),

  read(file, chosenTag) {
    const { list, tags, tag, items, broken } = load(file, chosenTag);
    const { tasks, notTaken } = arrange(items);
    const others = [...tags].filter(([name, entries]) => name !== tag && entries.length > 0);
    const otherTags = others.map(([name, entries]) => ({
      file,
      line: lineOf(list, entries),
      text: `The tag "${oneLine(name)}", with ${plural(entries.length, 'task')}`,
      reason: `Only the tag "${oneLine(tag)}" was read. Choose another with --tag.`,
    }));

    const context = filesIn(
      path.dirname(path.dirname(file)),
      isInOwnFolder(file) ? 'docs/*.{md,txt}' : 'scripts/prd.{md,txt}',
    );
    const name = tag === DEFAULT_TAG ? 'tasks' : tag;
    return { format: 'task-master', name, tag, tasks, context, notTaken: [...broken, ...notTaken, ...otherTags] };
  },

  async tick(file, tasks, tag) {
    const { list, items } = load(file, tag);
    const ticked = new Set(itemsToTick(items, tasks));
    writeMarks(
      list,
      items.filter((item) => ticked.has(item)).map(({ object }) => ({ object, key: 'status', value: 'done' })),
    );
  },
};

const isInOwnFolder = (file: string) => /[\\/]\.taskmaster[\\/]tasks[\\/][^\\/]+$/.test(file);

/** Many programs have a `tasks.json`. A `prd.json` with `tasks` is Ralph's. */
function hasTasks(file: string): boolean {
  const entries = [...(orUndefined(() => tagsOf(readJsonList(file).value))?.values() ?? [])].flat();
  const isTask = (entry: JsonObject) => ['id', 'title', 'status'].every((key) => key in entry) && !('passes' in entry);
  return !/prd/i.test(path.basename(file)) && entries.filter(isJsonObject).some(isTask);
}

/** A file from before there were tags has `tasks` at the top. */
function tagsOf(value: unknown): Map<string, unknown[]> {
  const hasList = (part: unknown): part is z.output<typeof tagSchema> => tagSchema.safeParse(part).success;
  const tags = new Map<string, unknown[]>();

  for (const [name, part] of isJsonObject(value) ? Object.entries(value) : [])
    if (hasList(part)) tags.set(name, part.tasks);
  if (hasList(value)) tags.set(tags.has(DEFAULT_TAG) ? 'untagged' : DEFAULT_TAG, value.tasks);
  return tags;
}

function chooseTag(file: string, names: string[], chosen: string | undefined): string {
  const [first, ...others] = names;
  if (first === undefined) throw wrongShape(file, 'list of tasks', '{"master": {"tasks": [{"id": 1, "title": "…"}]}}');

  const stateFile = path.join(path.dirname(file), '..', 'state.json');
  const current = orUndefined(
    () => z.object({ currentTag: z.string() }).parse(readJsonList(stateFile).value).currentTag,
  );
  const tag = chosen ?? current ?? DEFAULT_TAG;
  if (names.includes(tag)) return tag;
  if (chosen === undefined && others.length === 0) return first;

  const message = `${displayPath(file)} has no tag "${oneLine(tag)}". Its tags are ${listSome(names, 20)}.`;
  throw usageError('TASK_LIST_AMBIGUOUS', message, 'Choose one of them with --tag.');
}

function load(file: string, chosenTag: string | undefined) {
  const list = readJsonList(file);
  const tags = tagsOf(list.value);
  const tag = chooseTag(file, [...tags.keys()], chosenTag);
  const broken: NotTaken[] = [];

  const items = itemsIn(list, tags.get(tag), undefined, broken);
  const known = new Set(items.map(({ id }) => id));
  for (const item of items) item.needs = item.needs.map((id) => fullId(id, item, known));
  return { list, tags, tag, items, broken };
}

/** The tasks of one level in the order of `task-master next`, each followed by its subtasks. */
function itemsIn(list: JsonList, entries: unknown, parent: TaskItem | undefined, broken: NotTaken[]): TaskItem[] {
  const families = [entries ?? []].flat().flatMap((object: unknown) => {
    const task = taskSchema.safeParse(object).data;
    if (task === undefined || !(task.title || task.description)) {
      broken.push(brokenEntry(list, object, entries));
      if (parent) parent.hasUnreadSubtask = true;
      return [];
    }
    const item = itemOf(list, object, task, parent);
    return { item, below: itemsIn(list, task.subtasks, item, broken) };
  });

  families.sort(({ item: first }, { item: second }) => {
    const difference = first.rank.map((value, index) => value - (second.rank[index] ?? 0)).find(Boolean);
    return difference ?? field.compareIds(first.id, second.id);
  });
  return families.flatMap(({ item, below }) => [item, ...below]);
}

function itemOf(list: JsonList, object: unknown, task: z.output<typeof taskSchema>, parent?: TaskItem): TaskItem {
  const isFullId = parent === undefined || task.id.startsWith(`${parent.id}.`);
  const isStarted = task.status === 'in-progress' && Array.isArray(task.subtasks) && task.subtasks.length > 0;
  const item: TaskItem = {
    ...field.stateOrHold(task.status),
    id: task.id === '' ? null : isFullId ? task.id : `${parent.id}.${task.id}`,
    title: field.titleOf(task.title, task.description),
    details: field.paragraphs(task.description, task.details),
    criteria: [...task.acceptanceCriteria, ...field.criteriaIn(task.testStrategy)],
    paths: [],
    needs: task.dependencies,
    parents: parent ? [parent] : [],
    file: list.file,
    line: lineOf(list, object),
    object,
    rank: [isStarted ? 0 : 1, task.priority, task.dependencies.length],
  };
  if (parent?.state !== 'done' || field.isFinished(item)) return item;

  const skipped = `Its parent ${parent.id} is done, so Task Master does not offer it. Reopen the parent to have it taken.`;
  return { ...item, state: 'done', skipped };
}

/** In a subtask, a bare number is a sibling. Where there is no such sibling, the task of that number is meant. */
function fullId(id: string, item: TaskItem, known: Set<string | null>): string {
  const [parent] = item.parents;
  if (parent === undefined || id.includes('.')) return id;

  const sibling = `${parent.id}.${id}`;
  if (known.has(sibling) || !known.has(id)) return sibling;
  if (id !== parent.id)
    item.notes.push(`There is no subtask ${sibling}, so its dependency ${id} is read as task ${id}.`);
  return id;
}
