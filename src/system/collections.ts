/** A copy of `object` with only `keys`, in the order given. A key that it lacks stays absent. */
export function pick<T extends object, K extends keyof T>(object: T, ...keys: K[]): Pick<T, K> {
  const present = keys.filter((key) => key in object);
  return Object.fromEntries(present.map((key) => [key, object[key]])) as Pick<T, K>;
}

/** Each item once, in the order of first appearance. */
export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** Stands in for `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const sumBy = <T>(items: readonly T[], numberOf: (item: T) => number): number =>
  items.reduce((sum, item) => sum + numberOf(item), 0);
