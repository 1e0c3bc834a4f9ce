import path from 'node:path';
import * as z from 'zod';
import { normalizeText } from '../../system/decode.ts';
import { messageOf, orUndefined, usageError } from '../../system/errors.ts';
import { displayPath, isFile, isFolder } from '../../system/paths.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { readListFile, writeListFile } from '../list-file.ts';
import { filesIn } from '../markdown/find.ts';
import { pathsInText } from '../paths-in-text.ts';
import type { ListFormat, NotTaken } from '../task-list.ts';
import { arrange } from './arrange.ts';
import { parseYaml, readTaskFile, type TaskFile, withStatus } from './backlog-file.ts';
import { indexItems, itemsToTick, linkToParent } from './family.ts';
import * as field from './item.ts';

const ROOT_CONFIG = 'backlog.config.yml';
const USUAL_FOLDERS = ['backlog', '.backlog'];
const LEFT_OUT = { 'drafts/*.md': 'It is a draft.', 'archive/{tasks,drafts}/*.md': 'It is archived.' };

const configSchema = z.object({
  project_name: field.text,
  statuses: field.texts,
  task_prefix: field.text,
  backlog_directory: field.text,
});

/** The list is the folder that holds `tasks/`. */
export const backlog: ListFormat = {
  name: 'backlog',

  find(start) {
    const above = path.dirname(start);
    const name = path.basename(start);
    if (isFile(start) && path.basename(above) === 'tasks' && name.endsWith('.md') && isList(path.dirname(above))) {
      const hint = `Name the whole list: ${shellWord(displayPath(path.dirname(above)))}.`;
      throw usageError('TASK_LIST_NOT_FOUND', `${displayPath(start)} is one task of a Backlog.md list.`, hint);
    }

    if (name === ROOT_CONFIG) return listsInProject(above);
    if (/^(tasks|config\.ya?ml)$/.test(name) && isList(above)) return [above];
    return isList(start) ? [start] : listsInProject(start);
  },

  findForced: (start) =>
    [start, path.dirname(start)].filter((folder) => isFolder(path.join(folder, 'tasks'))).slice(0, 1),

  read(folder) {
    const { config, items, find, broken } = load(folder);
    const { tasks, notTaken } = arrange(items, find);
    const leftOut = Object.entries(LEFT_OUT).flatMap(([pattern, reason]) =>
      filesIn(folder, pattern)
        .filter(isTaskName)
        .map((file) => wholeFile(file, reason)),
    );

    const context = filesIn(folder, 'config.{yml,yaml}', '{docs,decisions}/**/*.md');
    const name = config.project_name || 'backlog';
    return { format: 'backlog', name, tasks, context, notTaken: [...broken, ...notTaken, ...leftOut] };
  },

  async tick(folder, tasks) {
    const { items, doneStatus } = load(folder);
    for (const { file } of itemsToTick(items, tasks)) writeListFile(file, withStatus(file, doneStatus));
  },
};

const isTaskName = (file: string) => path.basename(file).toLowerCase() !== 'readme.md';

const wholeFile = (file: string, reason: string): NotTaken => ({
  file,
  line: null,
  text: oneLine(path.basename(file, '.md').replace(/ - .*/, '')),
  reason,
});

function listsInProject(root: string): string[] {
  const configured = configuredFolder(root);
  return (configured ? [configured] : USUAL_FOLDERS.map((name) => path.join(root, name))).filter(isList).slice(0, 1);
}

function configuredFolder(root: string): string | undefined {
  const file = path.join(root, ROOT_CONFIG);
  const folder = isFile(file) && readConfig(file).backlog_directory;
  return folder ? path.resolve(root, folder) : undefined;
}

function isList(folder: string): boolean {
  if (!['tasks', 'completed'].some((name) => isFolder(path.join(folder, name)))) return false;
  if (USUAL_FOLDERS.includes(path.basename(folder))) return true;
  return Boolean(orUndefined(() => readConfig(configFileOf(folder)).project_name));
}

/** The `backlog.config.yml` of a folder above that points here, or else the folder's own. */
function configFileOf(folder: string): string | undefined {
  for (let root = path.dirname(folder); root !== path.dirname(root); root = path.dirname(root)) {
    if (!isFile(path.join(root, ROOT_CONFIG))) continue;
    const usual = USUAL_FOLDERS.map((name) => path.join(root, name));
    if ([configuredFolder(root) ?? usual].flat().includes(folder)) return path.join(root, ROOT_CONFIG);
  }
  return filesIn(folder, 'config.{yml,yaml}')[0];
}

/** Backlog.md reads its configuration line by line, so a setting that is not needed here need not be valid YAML. */
function readConfig(file: string | undefined): z.output<typeof configSchema> {
  if (file === undefined) return configSchema.parse({});

  const settings = normalizeText(readListFile(file).text).split(/\n(?=\w+:)/);
  const needed = settings.filter((setting) => (setting.split(':')[0] ?? '') in configSchema.shape);
  return configSchema.parse(parseYaml(needed.join('\n'), file).toJS() ?? {});
}

function load(folder: string) {
  const config = readConfig(configFileOf(folder));
  // Backlog.md counts the last status as done. Some projects end with one such as "Won't do", which landed work must not get.
  const doneStatus = config.statuses.findLast((status) => (field.stateOfStatus(status) ?? 'done') === 'done') ?? 'Done';
  const broken: NotTaken[] = [];
  const files: (TaskFile & { file: string })[] = [];

  for (const file of filesIn(folder, '{tasks,completed}/**/*.md').filter(isTaskName)) {
    try {
      files.push({ ...readTaskFile(file), file });
    } catch (error) {
      broken.push(wholeFile(file, messageOf(error).replace(displayPath(file), 'It')));
    }
  }
  files.sort((a, b) => a.priority - b.priority || a.ordinal - b.ordinal || field.compareIds(a.id, b.id));

  const items = files.map((task): field.Item => {
    const isDone =
      task.status.toLowerCase() === doneStatus.toLowerCase() ||
      path.relative(folder, task.file).startsWith('completed');
    const references = [...task.references, ...task.documentation];
    return {
      id: task.id,
      title: field.titleOf(task.title, ''),
      details: field.paragraphs(task.details, [
        'References',
        references.map((reference) => `- ${reference}`).join('\n'),
      ]),
      criteria: task.criteria,
      paths: [...task.modified_files, ...references.flatMap(pathsInText)],
      state: isDone ? 'done' : (field.stateOfStatus(task.status) ?? 'open'),
      needs: task.dependencies,
      parents: [],
      notes: [],
      file: task.file,
      line: null,
    };
  });

  const find = indexItems(items, (id) => keyOf(id, config.task_prefix || 'task'));
  for (const [index, item] of items.entries()) {
    const parentId = files[index]?.parent_task_id;
    if (parentId) linkToParent(item, parentId, find);
  }
  for (const { text } of broken) {
    const parentId = /^(\S+-[\d.]+)\.\d/.exec(text)?.[1];
    for (const parent of parentId ? find(parentId) : []) parent.hasUnreadSubtask = true;
  }
  return { config, doneStatus, items, find, broken };
}

/** `TASK-007`, `task-7` and `7` are one id. So is `task-7` where the project has since chosen its own prefix. */
function keyOf(id: string, prefix: string): string {
  const [, written = 'task', number] = /^(?:(.+)-)?(\d+(?:\.\d+)*)$/.exec(id.toLowerCase()) ?? [];
  if (number === undefined) return id.toLowerCase();
  return `${written === 'task' ? prefix.toLowerCase() : written}-${number.replace(/\b0+(?=\d)/g, '')}`;
}
