import { unique } from '../../system/collections.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { pathsInText } from '../paths-in-text.ts';
import type { ListedTask, NotTaken } from '../task-list.ts';
import { ancestorsOf, type FindItems, indexItems, leavesByParent } from './family.ts';
import { type Item, isFinished, labelOf, notTakenOf, paragraphs } from './item.ts';

/** An item that is a task, with all that follows from its parents and its dependencies. */
interface Entry {
  item: Item;
  state: Item['state'];
  waitsFor: Item[];
  notes: string[];
}

/**
 * Turns items, the most urgent first, into tasks that each come after what they depend on. A task whose dependency cannot
 * be met is put on hold, and `notTaken` says why.
 */
export function arrange(items: Item[], find = indexItems(items)): { tasks: ListedTask[]; notTaken: NotTaken[] } {
  const leaves = leavesByParent(items);
  const entries = items
    .filter((item) => item.skipped === undefined && !leaves.has(item))
    .map((item) => entryOf(item, find, leaves));

  const ordered = inDependencyOrder(entries);
  holdDependents(ordered);
  const positions = new Map(ordered.map(({ item }, position) => [item, position]));
  const tasks = ordered.map((entry, own) => {
    const earlier = entry.waitsFor.flatMap((item) => positions.get(item) ?? []).filter((position) => position < own);
    return taskOf(
      entry,
      unique(earlier).sort((first, second) => first - second),
    );
  });

  const notTaken = [
    ...items.flatMap((item) => reasonsNotTaken(item, leaves.get(item)).map((reason) => notTakenOf(item, reason))),
    ...entries.flatMap(({ item, notes }) => unique(notes).map((note) => notTakenOf(item, note))),
  ];
  return { tasks, notTaken };
}

function reasonsNotTaken(item: Item, leaves: Item[] | undefined): string[] {
  if (item.skipped !== undefined) return [item.skipped];
  if (leaves === undefined || isFinished(item)) return [];
  if (!leaves.every(isFinished)) return item.notes;
  return ['Its subtasks are all finished, but it is not. Mark it as done, or add a subtask for what is left.'];
}

function entryOf(item: Item, find: FindItems, leaves: Map<Item, Item[]>): Entry {
  const ancestors = ancestorsOf(item);
  const stopped = [item, ...ancestors].find(({ state }) => state === 'dropped' || state === 'on hold');
  const state = isFinished(item) ? item.state : (stopped ?? item).state;
  if (isFinished({ state })) return { item, state, waitsFor: [], notes: [] };

  const entry: Entry = { item, state, waitsFor: [], notes: [...item.notes] };
  for (const owner of [item, ...ancestors.filter((ancestor) => !isFinished(ancestor))]) {
    for (const id of owner.needs) {
      const named = find(id);
      const [target] = named;
      const obstacle = obstacleIn(named);
      const subject = owner === item ? 'it' : `its parent ${owner.id}`;

      if (target === undefined || obstacle !== undefined) {
        hold(entry, `${subject} depends on ${oneLine(id, 60)}, ${obstacle}`);
      } else if (target === owner || ancestorsOf(owner).includes(target)) {
        const what = target === owner ? 'itself' : 'a parent';
        entry.notes.push(`One dependency is left out: ${subject} depends on ${what}, ${target.id}.`);
      } else if (!ancestorsOf(target).includes(owner)) {
        // A parent that depends on its own subtask, which is passed over, says nothing new.
        const parts = leaves.get(target) ?? [target];
        const awaited = parts.filter((part) => (isFinished(target) ? part.state === 'done' : part.state !== 'dropped'));
        const gate = awaited.find((part) => obstacleIn([part]) !== undefined);
        if (gate !== undefined) hold(entry, `${subject} waits for ${gate.id}, ${obstacleIn([gate])}`);
        entry.waitsFor.push(...awaited);
      }
    }
  }
  return entry;
}

/** Why no work can meet a dependency on the items that an id names. */
function obstacleIn(named: Item[]): string | undefined {
  const [target] = named;
  if (target === undefined) return 'which is not among the tasks that were read';
  if (named.every(({ state }) => state === 'done')) return undefined;
  if (named.length > 1) return `which is the id of ${named.length} tasks`;
  if ([target, ...ancestorsOf(target)].some(({ state }) => state === 'dropped')) return 'which was cancelled';
  return target.skipped === undefined ? undefined : 'which is not finished and is not taken as a task';
}

function hold(entry: Entry, reason: string): void {
  entry.state = 'on hold';
  entry.notes.push(`It is on hold, because ${reason}.`);
}

/** No tool offers a task before what it depends on, so a hold passes to all that wait for it. */
function holdDependents(ordered: Entry[]): void {
  const held = new Set<Item>();
  for (const entry of ordered) {
    const awaited = entry.waitsFor.find((item) => held.has(item));
    if (awaited && entry.state !== 'on hold') hold(entry, `it waits for ${awaited.id}, which is on hold`);
    if (entry.state === 'on hold') held.add(entry.item);
  }
}

function inDependencyOrder(entries: Entry[]): Entry[] {
  const ordered = entries.filter(isFinished);
  const waiting = new Map(entries.filter((entry) => !isFinished(entry)).map((entry) => [entry.item, entry]));
  const blockerOf = (entry: Entry) => {
    const item = entry.waitsFor.find((awaited) => waiting.has(awaited));
    return item && waiting.get(item);
  };

  while (waiting.size > 0) {
    const left = [...waiting.values()];
    const ready = left.find((entry) => blockerOf(entry) === undefined);
    for (const entry of ready ? [ready] : holdCircle(left, blockerOf)) {
      ordered.push(entry);
      waiting.delete(entry.item);
    }
  }
  return ordered;
}

/** Every entry is blocked, so following the blockers from any of them leads into a circle. */
function holdCircle(blocked: Entry[], blockerOf: (entry: Entry) => Entry | undefined): Entry[] {
  const visited: Entry[] = [];
  let next = blocked[0];
  for (; next !== undefined && !visited.includes(next); next = blockerOf(next)) visited.push(next);

  const circle = visited.slice(next === undefined ? 0 : visited.indexOf(next));
  const names = listSome(circle.map(({ item }) => item.id ?? item.title));
  for (const entry of circle) hold(entry, `the dependencies of ${names} go in a circle`);
  return circle;
}

function taskOf({ item, state }: Entry, dependsOn: number[]): ListedTask {
  const { id, title, criteria, file, line } = item;
  const groups = ancestorsOf(item).map((parent) =>
    paragraphs(`**This task is one part of ${labelOf(parent)}**`, parent.details, [
      'All the parts together must meet',
      parent.criteria.map((criterion) => `- ${criterion}`).join('\n'),
    ]),
  );
  const paths = unique([...item.paths, ...[title, item.details, ...criteria].flatMap(pathsInText)]);
  return { id, title, details: paragraphs(item.details, ...groups), criteria, paths, dependsOn, state, file, line };
}
