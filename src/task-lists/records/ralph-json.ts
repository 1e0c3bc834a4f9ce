import path from 'node:path';
import * as z from 'zod';
import { unique } from '../../system/collections.ts';
import { orUndefined } from '../../system/errors.ts';
import { isJsonObject } from '../../system/files.ts';
import { isFile, isWithin } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import { filesIn } from '../markdown/find.ts';
import type { ListFormat, NotTaken } from '../task-list.ts';
import { arrange } from './arrange.ts';
import { itemsToTick } from './family.ts';
import * as field from './item.ts';
import { brokenEntry, type JsonList, lineOf, type Mark, readJsonList, writeMarks, wrongShape } from './json-list.ts';

/** The first name is the original's, and the others are those of its copies. */
const LIST_KEYS = ['userStories', 'user_stories', 'stories', 'tasks', 'features', 'items'];
const MARK_KEYS = ['passes', 'passed', 'done', 'completed', 'status'];

const prdSchema = z.object({
  project: field.text,
  branchName: field.text,
  description: field.text,
  prdFile: field.text,
});
const storySchema = z.object({
  id: field.text,
  title: field.text,
  name: field.text,
  description: field.text,
  notes: field.text,
  acceptanceCriteria: field.texts,
  acceptance_criteria: field.texts,
  acceptance: field.texts,
  steps: field.texts,
  priority: field.priority(Number.MAX_SAFE_INTEGER),
  status: field.text,
  dependsOn: field.ids,
  depends_on: field.ids,
  dependencies: field.ids,
  blockedBy: field.ids,
  files: field.texts,
  filesToCreate: field.texts,
  filesToModify: field.texts,
});

interface Story extends field.Item {
  mark: Mark;
  priority: number;
}

export const ralphJson: ListFormat = {
  name: 'ralph',

  find(start) {
    if (isFile(start)) return path.basename(start).toLowerCase() === 'prd.json' || hasStories(start) ? [start] : [];
    return filesIn(start, 'prd.json', '{ralph,.ralph,tasks,plans}/prd.json', 'scripts/ralph*/prd.json');
  },

  findForced: (start) => (isFile(start) && start.endsWith('.json') ? [start] : []),

  read(file) {
    const { prd, stories, others } = load(file);
    const { tasks, notTaken } = arrange(stories);

    // The loop does one story at a time, so each may rely on all that come before it.
    for (const [position, task] of tasks.entries())
      if (!field.isFinished(task) && !field.isFinished(tasks[position - 1] ?? { state: 'done' }))
        task.dependsOn = unique([...task.dependsOn, position - 1]);

    const name = prd.branchName.split('/').at(-1) || prd.project || 'prd';
    return { format: 'ralph', name, tasks, context: contextOf(file, prd.prdFile), notTaken: [...others, ...notTaken] };
  },

  async tick(file, tasks) {
    const { list, stories } = load(file);
    const ticked = new Set(itemsToTick(stories, tasks));
    writeMarks(
      list,
      stories.filter((story) => ticked.has(story)).map(({ mark }) => mark),
    );
  },
};

function hasStories(file: string): boolean {
  const entries = file.endsWith('.json') ? orUndefined(() => entriesOf(readJsonList(file).value)) : undefined;
  const isStory = (entry: object) => 'passes' in entry || /prd/i.test(path.basename(file));
  return entries?.filter(isJsonObject).some(isStory) ?? false;
}

function entriesOf(value: unknown): unknown[] | undefined {
  return (isJsonObject(value) ? LIST_KEYS.map((key) => value[key]) : [value]).find(Array.isArray);
}

function load(file: string) {
  const list = readJsonList(file);
  const entries = entriesOf(list.value);
  if (entries === undefined)
    throw wrongShape(file, 'list of stories', '{"userStories": [{"id": "US-001", "title": "…", "passes": false}]}');

  const prd = prdSchema.parse(isJsonObject(list.value) ? list.value : {});
  const read = entries.map((entry) => storyOf(list, entry, prd.description));
  const broken = entries
    .filter((_, index) => read[index] === undefined)
    .map((entry) => brokenEntry(list, entry, entries));
  const stories = read.flatMap((story) => story ?? []).sort((first, second) => first.priority - second.priority);
  return { list, prd, stories, others: [...broken, ...otherLists(list, list.value, '', entries)] };
}

function storyOf(list: JsonList, object: unknown, goal: string): Story | undefined {
  const story = storySchema.safeParse(object).data;
  const title = story ? field.titleOf(story.title || story.name, story.description) : '';
  if (story === undefined || title === '' || !isJsonObject(object)) return undefined;

  const key = MARK_KEYS.find((name) => name in object) ?? 'passes';
  const marked = field.stateOrHold(field.text.parse(object[key]));
  // Beside `passes`, a status can stop a story, but does not finish it.
  const status = field.stateOfStatus(story.status);
  const isStopped = marked.state === 'open' && (status === 'dropped' || status === 'on hold');

  return {
    ...marked,
    ...(isStopped && { state: status }),
    id: story.id || null,
    title,
    details: field.paragraphs(story.description, ['Notes', story.notes], ['The goal of the whole list', goal]),
    criteria: [...story.acceptanceCriteria, ...story.acceptance_criteria, ...story.acceptance, ...story.steps],
    paths: [...story.filesToCreate, ...story.filesToModify, ...story.files],
    needs: [...story.dependsOn, ...story.depends_on, ...story.dependencies, ...story.blockedBy],
    parents: [],
    file: list.file,
    line: lineOf(list, object),
    mark: { object, key, value: key === 'status' ? 'done' : true },
    priority: story.priority,
  };
}

/** Stories that are kept anywhere else in the file, such as under `backlog` or inside another story. */
function otherLists(list: JsonList, part: unknown, key: string, taken: unknown[]): NotTaken[] {
  const isStory = (entry: unknown) =>
    isJsonObject(entry) && ('passes' in entry || ('title' in entry && ('id' in entry || 'status' in entry)));

  if (Array.isArray(part) && part !== taken && part.some(isStory)) {
    const text = `"${oneLine(key)}", with ${plural(part.length, 'entry', 'entries')}`;
    return [{ file: list.file, line: lineOf(list, part), text, reason: 'It is not the list of stories.' }];
  }
  if (typeof part !== 'object' || part === null) return [];
  return Object.entries(part).flatMap(([name, inner]) => otherLists(list, inner, name, taken));
}

/** The loop's prompt file is left out: it tells the agent to pick a story, commit it and tick it. */
function contextOf(file: string, prdFile: string): string[] {
  const folder = path.dirname(file);
  const root = folder.replace(/([\\/]scripts)?[\\/](\.?ralph[\w-]*|tasks|plans)$/, '');
  const named = [folder, root].map((base) => path.resolve(base, prdFile));

  return unique([
    ...named.filter((candidate) => isWithin(root, candidate) && isFile(candidate)),
    ...filesIn(folder, 'prd*.md', 'progress.txt', 'AGENTS.md'),
    ...filesIn(root, 'tasks/prd-*.md', 'AGENTS.md'),
  ]);
}
