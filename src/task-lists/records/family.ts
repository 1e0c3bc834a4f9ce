import { groupBy } from '../../system/collections.ts';
import type { ListedTask } from '../task-list.ts';
import { type Item, isFinished, isItemOf } from './item.ts';

/** The items that have an id. There are several where a list repeats it. */
export type FindItems = (id: string) => Item[];

export function indexItems(items: Item[], keyOf = (id: string) => id): FindItems {
  const byKey = groupBy(items, ({ id }) => (id === null ? null : keyOf(id)));
  return (id) => byKey.get(keyOf(id)) ?? [];
}

/** Makes `child` a subtask of the item with that id, or notes why it cannot be. */
export function linkToParent(child: Item, parentId: string, find: FindItems): void {
  const [parent, ...others] = find(parentId);
  const note = (why: string) => child.notes.push(`It is read without its parent ${parentId}, ${why}.`);

  if (parent === undefined) note('which is not among the tasks that were read');
  else if (others.length > 0) note('because several tasks have that id');
  else if (parent === child || ancestorsOf(parent).includes(child)) note('because the parents go in a circle');
  else child.parents.push(parent);
}

/** The nearest first. */
export function ancestorsOf(item: Item): Item[] {
  const found = new Set(item.parents);
  for (const ancestor of found) for (const parent of ancestor.parents) found.add(parent);
  return [...found];
}

/** For each parent, the items at any depth below it that have no subtasks themselves. */
export function leavesByParent(items: Item[]): Map<Item, Item[]> {
  const parents = new Set(items.flatMap((item) => item.parents));
  const leaves = new Map([...parents].map((parent): [Item, Item[]] => [parent, []]));

  for (const leaf of items.filter((item) => !parents.has(item)))
    for (const ancestor of ancestorsOf(leaf)) leaves.get(ancestor)?.push(leaf);
  return leaves;
}

/**
 * The items of `tasks` that are not done yet, in that order, with each parent right after the subtask that finishes it.
 * beads refuses to close an issue before what it depends on.
 */
export function itemsToTick(items: Item[], tasks: ListedTask[]): Item[] {
  const ticked = new Set<Item>();
  const tick = (item: Item) => {
    ticked.add(item);
    for (const parent of item.parents.filter((parent) => !isFinished(parent) && parent.skipped === undefined)) {
      const children = items.filter((child) => child.parents.includes(parent));
      if (!parent.hasUnreadSubtask && children.every((child) => ticked.has(child) || isFinished(child))) tick(parent);
    }
  };

  for (const task of tasks)
    for (const item of items) if (item.skipped === undefined && isItemOf(task, item)) tick(item);
  return [...ticked].filter((item) => item.state !== 'done');
}
