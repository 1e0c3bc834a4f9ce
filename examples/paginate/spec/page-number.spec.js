// Wanted, but not built yet. A plain `node --test` does not look in this folder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/paginate.js';

const pageFor = (page) => paginate(['a', 'b', 'c'], { page, pageSize: 1 }).page;

test('digits give that page', () => assert.equal(pageFor('2'), 2));
test('a fraction is dropped', () => assert.equal(pageFor('2.5'), 2));
test('a word gives the first page', () => assert.equal(pageFor('abc'), 1));
