import type { FormatName, ListedTask } from '../task-list.ts';
import { isTicked, readWords } from './box.ts';
import type { Step } from './order.ts';
import { ancestry, BULLET, descendants, type Item, type Outline, type Section } from './outline.ts';
import { isAboutTests, isCheckpoint, namesCriteria, stateFromHeading, stateFromTitle } from './wording.ts';

/** How one format's Markdown differs from the others'. */
export interface Dialect {
  name: FormatName;
  /** The ids of its tasks. Null if its tool counts every box, at any depth. */
  taskId: RegExp | null;
  /** Beside the empty box, the marks of work that is still to do. Any other mark puts a task on hold. */
  openMarks: string[];
  /** For a file that has no ticked box yet. */
  doneMark: 'x' | 'X';
  /** Plain bullets are details of the box before them, even if they are not indented. */
  flatDetails?: boolean;
  context(file: string): string[];
  optionalSections?(file: string): string[];
  /** Adds what only this format has. It returns the steps in the order in which they run. */
  finish?(steps: Map<Item, Step>, outline: Outline, file: string): Step[];
}

export type Role =
  | { kind: 'task' | 'group' | 'detail' }
  /** A heading without a box of its own. The boxes below it are its criteria, and are ticked for it. */
  | { kind: 'heading'; boxes: Item[] }
  | { kind: 'other'; reason: string };

/** Lines that refer to something, such as Kiro's `_Requirements: 1.2_`, and ask for no work. */
const REFERENCE = /^\s*(?:[-*+]\s+)?(?:[_*]+[^:：]{1,30}[:：].*[_*]|[_*]*[^:：]{1,30}[:：][\d\s.,_*]+|---+)?\s*$/;

/** Says what each box is, in the order of the lines. */
export function rolesOf(outline: Outline, dialect: Dialect): Map<Item, Role> {
  const hasId = (item: Item) => item.id !== null && (dialect.taskId?.test(item.id) ?? true);
  const runsWithIds = new Set(outline.items.filter(hasId).map((item) => item.run));
  const holdsId = (item: Item) => hasId(item) || descendants(item).some(hasId);
  const headings = headingTasks(outline, hasId);
  const needsId = dialect.taskId !== null && (runsWithIds.size > 0 || headings.size > 0);
  const isSubtask = (item: Item) => !needsId || holdsId(item);
  const roles = new Map<Item, Role>();

  const roleOf = (item: Item): Role => {
    const above = item.parent && roles.get(item.parent);
    if (above?.kind === 'other' && !holdsId(item)) return above;
    if (above?.kind === 'detail' || headings.has(item.section) || (above && !isSubtask(item)))
      return { kind: 'detail' };
    if (item.title === '' && item.children.length === 0) return other('It has no text.');
    if (!holdsId(item) && listsCriteria(item)) return other('It is a criterion, not work.');
    if (needsId && !holdsId(item) && !runsWithIds.has(item.run))
      return other("It has no task id, as the list's tasks do. Give it one if it is work.");

    const subtasks = item.children.filter(isSubtask);
    if (subtasks.length > 0) return { kind: hasOwnWork(item, subtasks) ? 'task' : 'group' };
    return isCheckpoint(item.title) ? other('It is a checkpoint, not work.') : { kind: 'task' };
  };

  for (const item of outline.items) {
    const boxes = headings.get(item.section);
    if (boxes?.[0] === item) roles.set(itemForHeading(item.section, boxes), { kind: 'heading', boxes });
    roles.set(item, roleOf(item));
  }
  return roles;
}

const other = (reason: string): Role => ({ kind: 'other', reason });

/** A parent with details of its own, or with nothing but its tests below it. */
function hasOwnWork(item: Item, subtasks: Item[]): boolean {
  if (isCheckpoint(item.title)) return false;
  if (item.body.some(({ text }) => BULLET.test(text) && !REFERENCE.test(text))) return true;
  if (subtasks.length < item.children.length) return true;
  if (!item.hasStar && subtasks.every((subtask) => subtask.hasStar)) return !isAboutTests(item.title);
  return (
    !/test|verif|valid/i.test(item.title) &&
    !isAboutTests(item.title) &&
    subtasks.every((subtask) => isAboutTests(subtask.title))
  );
}

function labelOf(item: Item): string {
  return item.section.prose.findLast(({ line, text }) => line < item.line && text.trim() !== '')?.text ?? '';
}

function listsCriteria(item: Item): boolean {
  return (
    namesCriteria(labelOf(item)) ||
    ancestry(item.section).some((section) => section.level > 1 && namesCriteria(section.text))
  );
}

/** The id of a heading such as `T004: Store a loan` or `Task 2.1`. A bare number is only that of a section. */
export function headingId(section: Section): string | null {
  const words = section.text.replace(/^[^\p{L}\d*[]+/u, '');
  return section.level > 1 && /^[*[]*(Task \d|T-?\d|[A-Z]{2,6}-\d)/.test(words) ? readWords(words).id : null;
}

/** The sections whose heading is the task, each with its boxes. */
function headingTasks(outline: Outline, hasId: (item: Item) => boolean): Map<Section, Item[]> {
  const tasks = new Map<Section, Item[]>();
  for (const section of outline.sections) {
    const boxes = outline.items.filter((item) => item.section === section);
    if (section.level < 2 || boxes.length === 0 || boxes.some(hasId) || namesCriteria(section.text)) continue;
    if (headingId(section) !== null || boxes.every((box) => namesCriteria(labelOf(box)))) tasks.set(section, boxes);
  }
  return tasks;
}

function itemForHeading(section: Section, boxes: Item[]): Item {
  const isDone = /[✅✔✓☑]/u.test(section.text) || boxes.every((box) => isTicked(box.mark));
  return {
    ...readWords(section.text.replace(/[✅✔✓☑⬜⏳]\uFE0F?/gu, '')),
    mark: isDone ? 'x' : '',
    line: section.line,
    indent: -1,
    section: section.parent ?? section,
    parent: undefined,
    children: boxes.filter((box) => box.parent === undefined),
    body: section.prose,
    run: -1,
  };
}

/** A subtask's own box says whether it is done, whatever its parent's says. The other states are handed down. */
export function stateOf(
  item: Item,
  dialect: Dialect,
  isOptionalSection: (heading: string) => boolean,
): ListedTask['state'] {
  if (isTicked(item.mark)) return 'done';
  if (item.mark !== '' && !dialect.openMarks.includes(item.mark)) return stateFromTitle(item.title) ?? 'on hold';

  const headings = ancestry(item.section).filter(({ level, line }) => level > 1 || line > 5);
  return (
    [
      ...ancestry(item).map((whole) => stateFromTitle(whole.title) ?? (whole.hasStar ? 'optional' : undefined)),
      ...headings.map(({ text }) => (isOptionalSection(text) ? 'optional' : stateFromHeading(text))),
    ].find((state) => state !== undefined) ?? 'open'
  );
}
