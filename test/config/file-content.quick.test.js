import { expect, test } from 'vitest';
import { fromStored, toStored, withoutChange } from '../../src/config/file-content.ts';

const HASH = 'ab'.repeat(32);
const parsed = (value) => ({ kind: 'parsed', value });
const [MISSING, INVALID] = [{ kind: 'missing' }, { kind: 'invalid' }];

test.each([
  [null, MISSING],
  ['invalid', INVALID],
  ['unreadable', { kind: 'unreadable' }],
  [HASH, { kind: 'hashed', hash: HASH }],
  [['*.log'], parsed(['*.log'])],
  [{ maxAttempts: 2 }, parsed({ maxAttempts: 2 })],
])('the recorded value %j is read, and written again as it was', (stored, content) => {
  expect(fromStored(stored)).toEqual(content);
  expect(toStored(content)).toEqual(stored);
});

test("a worker's change is taken out of a file, and a person's later change stays", () => {
  const after = parsed({ ignore: ['src'] });
  const now = parsed({ ignore: ['src', 'tmp'], maxAttempts: 2 });

  expect(withoutChange(MISSING, after, now)).toEqual(parsed({ ignore: ['tmp'], maxAttempts: 2 }));
  expect(withoutChange(MISSING, after, after)).toEqual(MISSING);
});

test('after a change that cannot be told apart, the earlier content counts until the file is deleted', () => {
  const before = parsed({ maxAttempts: 2 });

  expect(withoutChange(before, INVALID, parsed({ maxAttempts: 9 }))).toEqual(before);
  expect(withoutChange(before, INVALID, MISSING)).toEqual(MISSING);
});
