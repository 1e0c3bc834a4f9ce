import path from 'node:path';
import { expect, test } from 'vitest';
import { outline, project, reasons } from './records.js';

const story = (id, priority, fields) => ({ id, title: `Story ${id}`, priority, passes: false, ...fields });

test('each story waits for the one before it by priority, unless its own dependencies say otherwise', () => {
  const userStories = [
    story('c', 10, { acceptanceCriteria: ['Typecheck passes'], filesToCreate: ['src/c.ts'] }),
    story('a', 1, { dependsOn: ['b'] }),
    story('done', 3, { passes: true }),
    story('b', 2),
    {},
  ];
  const box = project({
    'scripts/ralph/prd.json': {
      branchName: 'ralph/loans',
      userStories,
      later: [story('z', 1)],
      prdFile: 'docs/loans.md',
    },
    'scripts/ralph/archive/old/prd.json': { userStories },
    'scripts/ralph/progress.txt': '',
    'docs/loans.md': '',
  });
  const list = box.read();

  expect(outline(list)).toEqual(['done done', 'b open', 'a open < b', 'c open < a']);
  expect(list.tasks[3]).toMatchObject({ criteria: ['Typecheck passes'], paths: ['src/c.ts'] });
  expect(list.name).toBe('loans');
  expect(list.context.map((file) => path.relative(box.root, file))).toEqual([
    'docs/loans.md',
    'scripts/ralph/progress.txt',
  ]);
  expect(reasons(list)).toEqual([
    '{}: It has no title or description.',
    '"later", with 1 entry: It is not the list of stories.',
  ]);
});

test.each([
  ['"passes" :false', '"passes" :true'],
  ['"passes": true, "passes": false', '"passes": true, "passes": true'],
  ['"status": "open"', '"status": "done"'],
  ['"notes": ""', '"notes": "", "passes": true'],
])('a story with %s is ticked to %s, in UTF-16 with its mark and line endings kept', async (before, after) => {
  const text = (mark) => `\uFEFF{"stories": [\r\n\t{"id": 1, "n": 1.0, "title": "대출 📚 \\u00e9", ${mark}}\r\n]}`;
  const box = project({ 'prd.json': Buffer.from(text(before), 'utf16le') });

  expect(outline(box.read())).toEqual(['1 open']);
  await box.tick(['1']);
  expect(box.text('prd.json', 'utf16le')).toBe(text(after));
  expect(outline(box.read())).toEqual(['1 done']);
});

test('a prd.json without stories is refused with an example', () => {
  expect(() => project({ 'prd.json': { project: 'Shelf' } }).read()).toThrow('has no list of stories');
});
