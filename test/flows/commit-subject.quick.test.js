import { expect, test } from 'vitest';
import { subjectLike } from '../../src/git/commit-subject.ts';

const LOWER = ['feat(cli): add a flag', 'fix: mend it', 'test: cover it', 'Initial commit'];
const PLAIN = ['Add one', 'Add two', 'Mend three', 'Drop four', 'Initial commit'];

test.each([
  [[], 'add export', 'add export'],
  [['test', 'test'], 'Add export', 'Add export'],
  [PLAIN, 'add export', 'Add export'],
  [PLAIN, 'parseDate takes a zone', 'parseDate takes a zone'],
  [PLAIN.map((subject) => subject.toLowerCase()), 'Add export', 'add export'],
  [[...PLAIN, 'fix: once'], 'Add export', 'Add export'],
  [LOWER, 'Add export.', 'feat: add export'],
  [LOWER, 'Fix the sum', 'fix: fix the sum'],
  [LOWER, 'API keys expire', 'feat: API keys expire'],
  [LOWER, 'Rename the flag', 'feat: rename the flag'],
  [LOWER, 'perf(db): Use an index', 'perf(db): Use an index'],
  [LOWER, `Add ${'x'.repeat(150)}`, `feat: add ${'x'.repeat(89)}…`],
  [['fix: Mend it'], 'add export', 'fix: Add export'],
  [['chore: start'], 'Document the flag', 'docs: document the flag'],
])('after %j, the title "%s" becomes "%s"', (subjects, title, subject) => {
  expect(subjectLike(subjects, { title, taskId: 'export', taskType: 'implementation' }, null)).toBe(subject);
});

test('a template is filled in, and a title is not read as one', () => {
  const task = { title: 'Cover {task} and $&', taskId: 'export', taskType: 'testing' };
  expect(subjectLike(LOWER, task, '{type}({task}): {title}')).toBe('test(export): Cover {task} and $&');
});
