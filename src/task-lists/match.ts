import { distance } from 'fastest-levenshtein';
import type { ListEntry } from '../contract/list-entry.ts';
import { groupBy } from '../system/collections.ts';
import { sha256 } from '../system/hash.ts';
import type { ListedTask } from './task-list.ts';

/* Finds an imported task again in a list that people have edited since. */

export type TaskKey = Pick<ListEntry, 'id' | 'text' | 'details'>;

/** What a contract records of each task, in the list's order. */
export function keysOf(tasks: ListedTask[]): TaskKey[] {
  const all = tasks.map(fullKeyOf);
  const byText = groupBy(all, textOf);
  return all.map(({ details, ...key }) => (byText.get(textOf(key))?.length === 1 ? key : { ...key, details }));
}

/** The tasks that a key may stand for. A tick needs exactly one. */
export function candidatesFor(key: TaskKey, tasks: ListedTask[]): ListedTask[] {
  const text = textOf(key);
  const sameText = tasks.filter((task) => comparable(wordsOf(task)) === text);
  const sameDetails = key.details === undefined ? sameText : sameText.filter((task) => detailsOf(task) === key.details);
  if (sameDetails.length === 1) return sameDetails;

  const sameId = (sameDetails.length > 0 ? sameDetails : sameText).filter(({ id }) => (id ?? undefined) === key.id);
  return sameId.length > 0 ? sameId : sameDetails;
}

type Imported = TaskKey & { hasLanded?: boolean };

/** The closest kind of match comes first. Within one kind, tasks are paired in their order. */
const MATCHES: ((key: Imported) => unknown[])[] = [
  (key) => [textOf(key), key.details, key.id],
  (key) => [textOf(key), key.details],
  (key) => [textOf(key), key.id, Boolean(key.hasLanded)],
  (key) => [textOf(key), key.id],
  (key) => [textOf(key), Boolean(key.hasLanded)],
  (key) => [textOf(key)],
];

/** Gives the key of each task that has one, by the task's position. A task may have been renumbered, moved or reworded. */
export function pairWithTasks<Key extends Imported>(keys: Key[], tasks: ListedTask[]): Map<number, Key> {
  const pairs = new Map<number, Key>();
  const unpaired = new Set(keys);
  const current = tasks.map((task, position) => ({ ...fullKeyOf(task), hasLanded: task.state === 'done', position }));
  const free = () => current.filter(({ position }) => !pairs.has(position));
  const pair = (key: Key, task: { position: number } | undefined) => {
    if (task === undefined || pairs.has(task.position) || !unpaired.delete(key)) return;
    pairs.set(task.position, key);
  };

  for (const match of MATCHES) {
    const groups = groupBy(free(), (task) => JSON.stringify(match(task)));
    for (const key of unpaired) pair(key, groups.get(JSON.stringify(match(key)))?.shift());
  }

  const rest = free();
  const reworded = [...unpaired].flatMap((key) => {
    // People delete finished lines, and "Add tests" has not done the work of a later "Add tests for fines".
    if (key.hasLanded && key.id === undefined) return [];
    const sameId = key.id === undefined ? [] : rest.filter(({ id }) => id === key.id);
    const least = sameId.length > 0 ? ALIKE_WITH_SAME_ID : ALIKE;
    return (key.id === undefined ? rest : sameId)
      .map((task) => ({ key, task, likeness: likenessOf(textOf(key), textOf(task)) }))
      .filter(({ likeness }) => likeness >= least);
  });
  for (const { key, task } of reworded.sort((one, other) => other.likeness - one.likeness)) pair(key, task);
  return pairs;
}

export const isReworded = (key: TaskKey, task: ListedTask): boolean => textOf(key) !== comparable(wordsOf(task));

/** People give a removed task's number to the next one, so an id alone does not show that two tasks are the same. */
const ALIKE_WITH_SAME_ID = 0.5;
const ALIKE = 0.9;

/** From 0 to 1: how much of the shorter text is in the longer one. */
function likenessOf(one: string, other: string): number {
  const [shorter, longer] = [Math.min(one.length, other.length), Math.max(one.length, other.length)];
  const kept = longer - distance(one, other);
  return kept / (one.includes(other) || other.includes(one) ? shorter : longer);
}

function fullKeyOf(task: ListedTask): TaskKey {
  return { ...(task.id && { id: task.id }), text: wordsOf(task), details: detailsOf(task) };
}

const wordsOf = ({ title, id }: ListedTask) => title.replace(/[\s\p{Cc}]+/gu, ' ').trim() || id || 'Untitled';
const detailsOf = ({ details, criteria }: ListedTask) =>
  sha256(comparable([details, ...criteria].join(' '))).slice(0, 8);
const textOf = ({ text }: TaskKey) => comparable(text);
const comparable = (text: string) => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ').trim();
