import path from 'node:path';
import { expect, test } from 'vitest';
import { findLists } from '../../src/task-lists/index.ts';
import { backlogFile, outline, project, reasons } from './records.js';

const FULL = `---
id: TASK-7.01
title: >-
  Store a
  loan
status: 'To Do' # for now
assignee: [@ann, @bo]
reporter: @cy
dependencies:
  - task-004
parent_task_id: '7'
modified_files: [src/loan.ts]
---
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Keep it.

---
status: To Do
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 A loan survives a restart
- [x] #2 It has a date
<!-- AC:END -->
`;

test('files become tasks by priority and ordinal, boxes become criteria, and the rest is named', () => {
  const list = project({
    'backlog/tasks/task-7 - Loans.md': backlogFile('task-7', '', 'To Do', 'Lend books'),
    'backlog/tasks/task-7.1 - Store a loan.md': FULL,
    'backlog/completed/task-4.md': backlogFile('task-4'),
    'backlog/tasks/task-8.md': backlogFile('task-8', 'priority: high\ndependencies: [TASK-7]'),
    'backlog/tasks/task-9.md': backlogFile(
      'task-9',
      'priority: low\nordinal: 2',
      'Doing',
      '## Acceptance Criteria\n\n- [ ] Fast\n\n## Notes\nHm',
    ),
    'backlog/tasks/task-10.md': backlogFile('task-10', 'priority: low\nordinal: 1').replace(/---\n$/, '---## Why'),
    'backlog/tasks/task-11.md': backlogFile('task-11', 'dependencies: [task-12]'),
    'backlog/tasks/task-13.md': '# No front matter',
    'backlog/tasks/task-14.md': backlogFile('task-14', 'labels: [a'),
    'backlog/tasks/readme.md': '# Tasks',
    'backlog/archive/tasks/task-12.md': backlogFile('task-12'),
    'backlog/drafts/draft-1.md': backlogFile('draft-1'),
  }).read();

  expect(outline(list)).toEqual([
    'task-4 done',
    'task-10 open',
    'task-9 open',
    'TASK-7.01 open < task-4',
    'task-8 open < TASK-7.01',
    'task-11 on hold',
  ]);
  expect(list.tasks[2]).toMatchObject({ criteria: ['Fast'], details: '## Notes\nHm' });
  expect(list.tasks[3]).toMatchObject({
    title: 'Store a loan',
    criteria: ['A loan survives a restart', 'It has a date'],
    paths: ['src/loan.ts'],
    details: 'Keep it.\n\n---\nstatus: To Do\n\n**This task is one part of task-7 Task task-7**\n\nLend books',
  });
  expect(reasons(list)).toEqual([
    'task-13: It has no front matter.',
    expect.stringMatching(/^task-14: It is not valid YAML/),
    expect.stringMatching(/^task-11 .*depends on task-12/),
    'draft-1: It is a draft.',
    'task-12: It is archived.',
  ]);
});

test.each([
  ['["To Do", "Fertig"]', 'Fertig'],
  ["\n  - To Do\n  - Done\n  - Won't do", 'Done'],
])('with the statuses %j, a tick writes %s into the task and the parent that it finishes', async (statuses, done) => {
  const saved = `\uFEFF${FULL.replaceAll('\n', '\r\n')}`;
  const box = project({
    'backlog.config.yml': `project_name: Shelf\nbacklog_directory: docs/work\ndate_format: %d: x\nstatuses: ${statuses}\n`,
    'docs/work/tasks/a.md': saved,
    'docs/work/tasks/b.md': backlogFile('task-7', '', ''),
    'docs/work/tasks/c.md': '---\nid: task-4\ntitle: No status\n---',
  });

  await box.tick(['TASK-7.01', 'task-4']);
  expect(box.text('docs/work/tasks/a.md')).toBe(saved.replace("'To Do'", `'${done}'`));
  expect(box.text('docs/work/tasks/b.md')).toBe(backlogFile('task-7', '', done));
  expect(outline(box.read())).toEqual(['task-4 done', 'TASK-7.01 done']);
});

test('the list is found from its folders and its configuration, and one task file does not stand for all', () => {
  const { root } = project({
    '.backlog/config.yml': 'task_prefix: lib',
    '.backlog/tasks/lib-1.md': backlogFile('LIB-1'),
  });
  for (const start of ['.', '.backlog', '.backlog/tasks', '.backlog/config.yml'])
    expect(findLists(path.join(root, start))).toEqual([{ format: 'backlog', path: path.join(root, '.backlog') }]);
  expect(() => findLists(path.join(root, '.backlog/tasks/lib-1.md'))).toThrow('is one task of a Backlog.md list');
});

test('a parent stays open while one of its subtasks cannot be read', async () => {
  const box = project({
    'backlog/tasks/task-1.md': backlogFile('task-1'),
    'backlog/tasks/task-1.1.md': backlogFile('task-1.1', 'parent_task_id:\u00A0task-1'),
    'backlog/tasks/task-1.2 - Broken.md': '# No front matter',
  });
  await box.tick(['task-1.1']);
  expect(outline(box.read())).toEqual(['task-1.1 done']);
  expect(box.text('backlog/tasks/task-1.md')).toBe(backlogFile('task-1'));
});
