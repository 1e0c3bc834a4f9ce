import { expect, test } from 'vitest';
import { groupBy, pick, sumBy, unique } from '../../src/system/collections.ts';

test('pick keeps the order of the keys given, and adds none that is absent', () => {
  const picked = pick({ a: 1, b: null, c: 3 }, 'b', 'absent', 'a');
  expect(Object.keys(picked)).toEqual(['b', 'a']);
  expect(picked).toEqual({ a: 1, b: null });
});

test('unique keeps the first of each', () => {
  expect(unique(['b', 'a', 'b'])).toEqual(['b', 'a']);
});

test('groupBy keeps the order of groups and of their items', () => {
  const groups = groupBy(['bb', 'a', 'cc'], (word) => word.length);
  expect([...groups.keys()]).toEqual([2, 1]);
  expect([...groups.values()]).toEqual([['bb', 'cc'], ['a']]);
});

test('sumBy adds up, from zero', () => {
  expect(sumBy(['bb', 'a'], (word) => word.length)).toBe(3);
  expect(sumBy([], () => 1)).toBe(0);
});
