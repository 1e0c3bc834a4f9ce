import { groupBy } from '../../system/collections.ts';
import type { FormatName, ListedTask } from '../task-list.ts';
import { isTicked } from './box.ts';
import { headingTasks, isSetAside, labelOf } from './heading-tasks.ts';
import type { Step } from './order.ts';
import { ancestry, BULLET, descendants, type Item, type Outline } from './outline.ts';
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
  /** A `group` only groups its subtasks. A `detail` is a part of the task above it. */
  | { kind: 'task' | 'group' | 'detail' }
  /** A task that is a heading, without a box of its own. The boxes below it are its criteria, and are ticked for it. */
  | { kind: 'heading' }
  | { kind: 'other'; reason: string };

/** Lines that refer to something, such as Kiro's `_Requirements: 1.2_`, and ask for no work. */
const REFERENCE = /^\s*(?:[-*+]\s+)?(?:[_*]+[^:：]{1,30}[:：].*[_*]|[_*]*[^:：]{1,30}[:：][\d\s.,_*]+|---+)?\s*$/;

/** Says what each box is, in the order of the lines. */
export function rolesOf(outline: Outline, dialect: Dialect): Map<Item, Role> {
  const hasId = (item: Item) => item.id !== null && (dialect.taskId?.test(item.id) ?? true);
  const holdsId = (item: Item) => hasId(item) || descendants(item).some(hasId);
  const runs = groupBy(
    outline.items.filter((item) => item.parent === undefined),
    (item) => item.run,
  );
  const isAmongIds = (item: Item) =>
    (runs.get(item.run) ?? []).filter(hasId).length * 2 >= (runs.get(item.run)?.length ?? 0);
  const headings = headingTasks(outline, hasId);
  const needsId = dialect.taskId !== null && (outline.items.some(hasId) || headings.size > 0);
  const isSubtask = (item: Item) => holdsId(item) || (!needsId && !isCriterionOfParent(item));
  const repeated = new Set(outline.items.filter((item, index) => isStrayCopy(item, outline.items[index + 1])));
  const roles = new Map<Item, Role>();

  const roleOf = (item: Item): Role => {
    const above = item.parent && roles.get(item.parent);
    if (above?.kind === 'other' && !holdsId(item)) return above;
    if (headings.get(item)?.mark === 'x' && !isTicked(item.mark) && !isSetAside(item))
      return other('Its heading is marked as finished.');
    if (above?.kind === 'detail' || headings.has(item) || (above && !isSubtask(item)))
      return isSetAside(item)
        ? other('It is manual, optional or put off, and so no part of the task above it.')
        : { kind: 'detail' };
    if (repeated.has(item)) return other('The next box is the same task.');
    if (item.title === '' && item.children.length === 0) return other('It has no text.');
    if (!holdsId(item) && listsCriteria(item)) return other('It is a criterion, not work.');
    if (needsId && !holdsId(item) && !isAmongIds(item))
      return other("It has no task id, as the list's tasks do. Give it one if it is work.");

    const subtasks = item.children.filter(isSubtask);
    if (subtasks.length > 0) return { kind: hasOwnWork(item, subtasks) ? 'task' : 'group' };
    return isCheckpoint(item.title) ? other('It is a checkpoint, not work.') : { kind: 'task' };
  };

  for (const item of outline.items) {
    const heading = headings.get(item);
    if (heading) roles.set(heading, { kind: 'heading' });
    roles.set(item, roleOf(item));
  }
  return roles;
}

/** The boxes below a task that are a part of it. */
export function detailsOf(item: Item, roles: Map<Item, Role>): Item[] {
  return item.children
    .filter((box) => roles.get(box)?.kind === 'detail')
    .flatMap((box) => [box, ...detailsOf(box, roles)]);
}

const other = (reason: string): Role => ({ kind: 'other', reason });

/** Kiro sometimes writes a task's line a second time when it changes the mark. */
function isStrayCopy(item: Item, next: Item | undefined): boolean {
  const isBare = item.children.length === 0 && item.body.every(({ text }) => text.trim() === '');
  return isBare && !isTicked(item.mark) && item.id !== null && item.id === next?.id && item.title === next.title;
}

/** A parent with details of its own, or with nothing but its tests below it. */
function hasOwnWork(item: Item, subtasks: Item[]): boolean {
  if (isCheckpoint(item.title)) return false;
  if (item.body.some(({ text }) => BULLET.test(text) && !REFERENCE.test(text))) return true;
  if (subtasks.length < item.children.length) return true;
  if (!item.hasStar && subtasks.every((subtask) => subtask.hasStar)) return !isAboutTests(item.title);
  return (
    !/test|verif|valid|quality|\bqa\b/i.test(item.title) &&
    !isAboutTests(item.title) &&
    subtasks.every((subtask) => isAboutTests(subtask.title))
  );
}

/** Below a line such as "Acceptance criteria:" among its parent's details. */
function isCriterionOfParent(item: Item): boolean {
  const above = item.parent?.body.findLast(({ line, text }) => line < item.line && text.trim() !== '');
  return namesCriteria(above?.text ?? '') || namesCriteria(item.title);
}

function listsCriteria(item: Item): boolean {
  return (
    namesCriteria(labelOf(item)) ||
    ancestry(item.section).some((section) => !section.isTitle && namesCriteria(section.text))
  );
}

/** A subtask's own box says whether it is done, whatever its parent's says. The other states are handed down. */
export function stateOf(
  item: Item,
  dialect: Dialect,
  isOptionalSection: (heading: string) => boolean,
): ListedTask['state'] {
  if (isTicked(item.mark)) return 'done';
  if (item.mark !== '' && !dialect.openMarks.includes(item.mark)) return stateFromTitle(item.title) ?? 'on hold';

  const headings = ancestry(item.section).filter(({ isTitle }) => !isTitle);
  return (
    [
      ...ancestry(item).map((whole) => stateFromTitle(whole.title) ?? (whole.hasStar ? 'optional' : undefined)),
      ...headings.map(({ text }) => (isOptionalSection(text) ? 'optional' : stateFromHeading(text))),
    ].find((state) => state !== undefined) ?? 'open'
  );
}
