import path from 'node:path';
import * as z from 'zod';
import { groupBy } from '../../system/collections.ts';
import { normalizeText } from '../../system/decode.ts';
import { orUndefined, usageError } from '../../system/errors.ts';
import { displayPath, isFile, isFolder } from '../../system/paths.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { readListFile } from '../list-file.ts';
import { filesIn } from '../markdown/find.ts';
import type { ListFormat, NotTaken } from '../task-list.ts';
import { arrange } from './arrange.ts';
import { closeIssues } from './beads-close.ts';
import { indexItems, itemsToTick, linkToParent } from './family.ts';
import * as field from './item.ts';

const EXPORT = 'issues.jsonl';
const MOST_MEGABYTES = 64;
const NO_WORK = ['message', 'gate', 'milestone', 'event', 'agent', 'role', 'rig', 'convoy', 'merge-request'];

const issueSchema = z.object({
  _type: field.text,
  id: field.text,
  title: field.text,
  description: field.text,
  design: field.text,
  notes: field.text,
  acceptance_criteria: field.text,
  spec_id: field.text,
  status: field.text,
  issue_type: field.text,
  priority: field.priority(0),
  created_at: field.text,
  updated_at: field.text,
  defer_until: field.text,
  is_template: z.boolean().catch(false),
  ephemeral: z.boolean().catch(false),
  pinned: z.boolean().catch(false),
  comments: z.array(z.object({ text: field.text })).catch([]),
  dependencies: z
    .array(
      z.union([
        z.object({ depends_on_id: field.text, id: field.text, type: field.text, dependency_type: field.text }),
        z.string(),
      ]),
    )
    .nullish(),
});

type Issue = z.output<typeof issueSchema> & { line: number };

export const beads: ListFormat = {
  name: 'beads',
  ticksWithProgram: 'bd',

  find(start) {
    if (isFile(start)) {
      const isExport = path.basename(start) === EXPORT || path.basename(path.dirname(start)) === '.beads';
      return isExport && start.endsWith('.jsonl') ? [start] : [];
    }
    const found = filesIn(start, `.beads/${EXPORT}`, EXPORT);
    if (found.length === 0 && path.basename(start) === '.beads') refuseWithoutExport(start);
    return found;
  },

  findForced(start) {
    refuseWithoutExport(path.join(start, '.beads'));
    return isFile(start) ? [start] : [];
  },

  read(file) {
    const { items, broken } = load(file);
    const { tasks, notTaken } = arrange(items);
    return { format: 'beads', name: 'beads', tasks, context: [], notTaken: [...broken, ...notTaken] };
  },

  async tick(file, tasks) {
    const folder = path.dirname(file);
    const project = path.basename(folder) === '.beads' ? path.dirname(folder) : folder;
    const { items } = load(file);
    await closeIssues(project, (closed) => {
      const current = items.map((item) => Object.assign(item, closed.has(item.id ?? '') && { state: 'done' }));
      return itemsToTick(current, tasks).flatMap(({ id }) => id ?? []);
    });
  },
};

/** Beads keeps its issues in a database, and writes the export only when it is told to. */
function refuseWithoutExport(folder: string): void {
  if (!isFolder(folder)) return;
  const command = `bd export -o ${shellWord(displayPath(path.join(folder, EXPORT)))}`;
  const hint = `Write it with \`${command}\`, and repeat the command.`;
  throw usageError('TASK_LIST_NOT_FOUND', `${displayPath(folder)} has no export of its issues.`, hint);
}

function load(file: string) {
  const broken: NotTaken[] = [];
  const issues: Issue[] = [];

  for (const [index, text] of normalizeText(readListFile(file, MOST_MEGABYTES).text).split('\n').entries()) {
    if (text.trim() === '') continue;
    const issue = issueSchema.safeParse(orUndefined(() => JSON.parse(text))).data;
    const leaveOut = (reason: string) => broken.push({ file, line: index + 1, text: oneLine(text), reason });

    if (issue === undefined) leaveOut('It is not an issue in JSON on one line.');
    else if (issue._type && issue._type !== 'issue')
      leaveOut(`It is a ${oneLine(issue._type, 40)} record, not an issue.`);
    else if (!issue.id || !issue.title) leaveOut('It has no id or no title.');
    else issues.push({ ...issue, line: index + 1 });
  }

  // A merge can leave two versions of an issue.
  const newest = [...groupBy(issues, ({ id }) => id).values()].flatMap((versions) => {
    const [latest, ...older] = versions.reverse().sort((a, b) => timeOf(b.updated_at) - timeOf(a.updated_at));
    for (const issue of older)
      broken.push({
        file,
        line: issue.line,
        text: field.labelOf(issue),
        reason: `Line ${latest?.line} has a later version of it.`,
      });
    return latest ?? [];
  });
  newest.sort(
    (a, b) => a.priority - b.priority || timeOf(a.created_at) - timeOf(b.created_at) || field.compareIds(a.id, b.id),
  );

  const pairs = newest.map((issue) => ({ issue, item: itemOf(issue, file) }));
  const items = pairs.map(({ item }) => item);
  const find = indexItems(items);
  for (const { issue, item } of pairs) for (const id of linked(issue, 'parent-child')) linkToParent(item, id, find);
  return { items, broken };
}

const timeOf = (date: string) => Date.parse(date) || 0;

function linked({ dependencies }: Issue, ...types: string[]): string[] {
  const links = (dependencies ?? []).map((link) =>
    typeof link === 'string'
      ? { id: link, type: 'blocks' }
      : {
          id: link.depends_on_id || link.id,
          type: (link.type || link.dependency_type || 'blocks').replaceAll('_', '-'),
        },
  );
  return links.filter(({ type }) => types.includes(type)).map(({ id }) => id);
}

function itemOf(issue: Issue, file: string): field.Item {
  const item: field.Item = {
    ...field.stateOrHold(issue.status === 'tombstone' ? 'closed' : issue.status),
    id: issue.id,
    title: field.titleOf(issue.title, ''),
    details: field.paragraphs(
      issue.description,
      ['Design', issue.design],
      ['Notes', issue.notes],
      ['Specification', issue.spec_id],
      ['Comments', field.paragraphs(...issue.comments.map(({ text }) => text))],
    ),
    criteria: field.criteriaIn(issue.acceptance_criteria),
    paths: [],
    needs: linked(issue, 'blocks', 'waits-for'),
    parents: [],
    skipped: whyNoWork(issue),
    file,
    line: issue.line,
  };
  if (item.state !== 'open') return item;

  const [fallbackFor] = linked(issue, 'conditional-blocks');
  const reason =
    (fallbackFor !== undefined && `it is only to be done if ${fallbackFor} fails`) ||
    (timeOf(issue.defer_until) > Date.now() && `it is deferred until ${issue.defer_until}`);
  return reason ? { ...item, state: 'on hold', notes: [`It is on hold, because ${reason}.`] } : item;
}

function whyNoWork({ status, issue_type, is_template, ephemeral, pinned }: Issue): string | undefined {
  if (status === 'tombstone') return 'It was deleted.';
  if (is_template) return 'It is a template.';
  if (status === 'pinned' || pinned) return 'It is a pinned note, not work.';
  if (NO_WORK.includes(issue_type)) return `Its type is ${issue_type}, which is not work.`;
  return ephemeral ? 'It is ephemeral, and `bd ready` does not offer it.' : undefined;
}
