import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/paginate.js';

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test('a page holds its items and points to its neighbours', () => {
  const page = paginate(upTo(9), { page: 2, pageSize: 3 });
  assert.deepEqual(page, { items: [4, 5, 6], page: 2, pages: 3, previous: 1, next: 3 });
});

test('an empty list has one empty page', () => {
  assert.deepEqual(paginate([]), { items: [], page: 1, pages: 1, previous: null, next: null });
});

test('a number out of range gives the nearest page', () => {
  assert.equal(paginate(upTo(20), { page: 0 }).page, 1);
  assert.equal(paginate(upTo(20), { page: 7 }).page, 2);
});

test('a half-full last page is kept', () => {
  assert.deepEqual(paginate(upTo(25), { page: 3 }).items, [21, 22, 23, 24, 25]);
});

test('a last page of one item is kept', () => {
  assert.deepEqual(paginate(upTo(21), { page: 3 }).items, [21]);
});
