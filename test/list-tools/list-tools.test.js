import { expect, test } from 'vitest';
import { backlogFile, project, TASKS_JSON, task } from '../task-lists/records.js';
import { runTool, TASK_MASTER_CONFIG } from './tools.js';

const idsIn = (list, wanted) =>
  list.tasks
    .filter(({ state }) => state === wanted)
    .map(({ id }) => id.toLowerCase())
    .sort();

test('OpenSpec counts the same tasks, before and after each tick', async () => {
  const box = project({
    'openspec/config.yaml': 'schema: spec-driven\n',
    'openspec/changes/loans/proposal.md': '## Why\nTo lend books.\n',
    'openspec/changes/loans/tasks.md':
      '## 1. Loans\r\n- [X] 1.1 Add `src/loan.ts`\r\n- [ ] 1.2 Show the due date\r\n\r\n## 2. Returns\r\n* [ ] 2.1 Take a book back\r\n',
  });

  for (const [ids, done] of [
    [[], 1],
    [['1.2'], 2],
    [['2.1'], 3],
  ]) {
    await box.tick(ids);
    const { changes } = JSON.parse(runTool('openspec', box.root, 'list', '--json'));
    expect(changes).toMatchObject([{ name: 'loans', completedTasks: done, totalTasks: 3 }]);
    expect([idsIn(box.read(), 'done').length, box.read().tasks.length]).toEqual([done, 3]);
  }
});

test('Task Master has the same tasks open in the current tag, before and after a tick that finishes a parent', async () => {
  const subtasks = [task(1, { status: 'done' }), task(2, { dependencies: [1] })];
  const box = project({
    ...TASK_MASTER_CONFIG,
    '.taskmaster/state.json': { currentTag: 'loans', migrationNoticeShown: true },
    [TASKS_JSON]: {
      master: { tasks: [task(1)] },
      loans: {
        tasks: [
          task(1, { status: 'done' }),
          task(2, { dependencies: [1], subtasks }),
          task('3', { dependencies: ['2'] }),
        ],
      },
    },
  });
  const theirs = () => {
    const output = runTool('task-master', box.root, 'list', '--with-subtasks', '--format', 'json');
    const { tasks } = JSON.parse(output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1));
    const all = tasks.flatMap((one) => [
      one,
      ...one.subtasks.map((subtask) => ({ ...subtask, id: `${one.id}.${subtask.id}` })),
    ]);
    return { count: all.length, open: all.filter(({ status }) => status !== 'done').map(({ id }) => id) };
  };

  // It also counts the parent, which is no task of its own here.
  expect(theirs()).toEqual({ count: box.read().tasks.length + 1, open: ['2', ...idsIn(box.read(), 'open')] });
  await box.tick(['2.2']);
  expect(idsIn(box.read(), 'open')).toEqual(['3']);
  expect(theirs()).toEqual({ count: 5, open: ['3'] });
});

test("Backlog.md lists the same tasks under the project's own statuses, before and after a tick", async () => {
  const dated = (fields) => `created_date: '2026-01-01'\n${fields}`;
  const box = project({
    'backlog/config.yml':
      'project_name: "Shelf"\nstatuses: ["To Do", "Shipped"]\nremote_operations: false\ncheck_active_branches: false\nfilesystem_only: true\n',
    'backlog/tasks/task-1 - Books.md': backlogFile('TASK-1', dated('assignee: @ann'), 'Shipped'),
    'backlog/tasks/task-2 - Loans.md': backlogFile('TASK-2', dated('dependencies: [task-1]')),
    'backlog/tasks/task-2.1 - Store.md': backlogFile('TASK-2.1', dated('parent_task_id: TASK-2'), '"To Do"').replaceAll(
      '\n',
      '\r\n',
    ),
    'backlog/tasks/task-3 - Returns.md': backlogFile(
      'TASK-3',
      dated('labels: []'),
      'To Do',
      '## Acceptance Criteria\n- [ ] #1 It works\n',
    ),
    'backlog/drafts/draft-1 - Fines.md': backlogFile('DRAFT-1', dated('labels: []'), 'Draft'),
  });
  const theirs = (status) => {
    const output = runTool('backlog', box.root, 'task', 'list', '--plain', '--status', status);
    return [...output.toLowerCase().matchAll(/(task-[\d.]+) - /g)].map(([, id]) => id).sort();
  };

  // It also lists the parent, which is no task of its own here.
  expect(theirs('To Do')).toEqual(['task-2', ...idsIn(box.read(), 'open')]);
  expect(theirs('Shipped')).toEqual(idsIn(box.read(), 'done'));
  await box.tick(['TASK-2.1']);
  expect([theirs('To Do'), idsIn(box.read(), 'open')]).toEqual([['task-3'], ['task-3']]);
  expect(theirs('Shipped')).toEqual(['task-1', 'task-2', 'task-2.1']);
});
