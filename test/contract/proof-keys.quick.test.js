import { expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';

const withKeys = (keys) =>
  parseContract(`---\nscope: [src]\nverify: [npm test]\n${keys}\n---\n# A goal\nDo it.\n`, '/a__b__d1.pending.md');

test.each([
  ['proof: no', { proof: false }],
  ['changes_tests: test/a.test.js', { changesTests: ['test/a.test.js'] }],
  ['changes_tests: ["**"]', { changesTests: ['**'] }],
  ['known_failures: ["adds, then rounds", 42]', { knownFailures: ['adds, then rounds', '42'] }],
])('`%s` is read as it is meant', (keys, read) => {
  expect(withKeys(keys)).toMatchObject(read);
});

test.each(['changes_tests: true', 'known_failures: yes'])('`%s` is refused, since the key takes a list', (keys) => {
  expect(() => withKeys(keys)).toThrow(/must list the test/);
});
