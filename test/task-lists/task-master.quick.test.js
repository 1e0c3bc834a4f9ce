import path from 'node:path';
import { expect, test } from 'vitest';
import { findLists } from '../../src/task-lists/index.ts';
import { outline, project, reasons, TASKS_JSON, task } from './records.js';

const withTasks = (...tasks) => project({ [TASKS_JSON]: { master: { tasks } } });

test("subtasks wait for their siblings, for full ids and for their parent's dependencies, in the order of `next`", () => {
  const list = withTasks(
    task('1', { priority: 'low' }),
    task(2, {
      priority: 'high',
      dependencies: ['1'],
      details: 'Lend books',
      testStrategy: 'Lend one twice',
      subtasks: [
        task(1, { details: 'Use src/loan.js', testStrategy: 'It is stored', parentId: 'undefined' }),
        task(2, { dependencies: [1, '4.1'], details: null }),
      ],
    }),
    task(3, { dependencies: [2], priority: 'high' }),
    task(4, { status: 'in-progress', priority: 'low', subtasks: [task(1), task(2, { status: 'completed' })] }),
    task(5, { priority: 'high' }),
  ).read();

  expect(outline(list)).toEqual([
    '4.2 done',
    '4.1 open',
    '5 open',
    '1 open',
    '2.1 open < 1',
    '2.2 open < 4.1 < 1 < 2.1',
    '3 open < 2.1 < 2.2',
  ]);
  expect(list.tasks[4]).toMatchObject({ criteria: ['It is stored'], paths: ['src/loan.js'] });
  expect(list.tasks[4].details).toMatch(/src\/loan\.js.*one part of 2 Task 2.*Lend books.*Lend one twice/s);
  expect(list.notTaken).toEqual([]);
});

test('a dependency that cannot be met holds the task and all that wait for it, and is named', () => {
  const list = withTasks(
    task(1, { status: 'cancelled' }),
    task(2, { dependencies: [1] }),
    task(3, { dependencies: [99] }),
    task(4, { dependencies: [5] }),
    task(5, { dependencies: [4] }),
    task(6, { dependencies: [5] }),
    task(7),
    task(7),
    task(8, { dependencies: [7] }),
    task(9, { subtasks: [task(1, { dependencies: [10] }), task(2, { dependencies: [2] })] }),
    task(10),
  ).read();

  expect(outline(list).filter((line) => line.includes('open'))).toEqual([
    '7 open',
    '7 open',
    '9.2 open',
    '10 open',
    '9.1 open < 10',
  ]);
  expect(reasons(list).sort()).toEqual([
    '2 Task 2: It is on hold, because it depends on 1, which was cancelled.',
    '3 Task 3: It is on hold, because it depends on 99, which is not among the tasks that were read.',
    '4 Task 4: It is on hold, because the dependencies of 4, 5 go in a circle.',
    '5 Task 5: It is on hold, because the dependencies of 4, 5 go in a circle.',
    '6 Task 6: It is on hold, because it waits for 5, which is on hold.',
    '8 Task 8: It is on hold, because it depends on 7, which is the id of 2 tasks.',
    '9.1 Task 1: There is no subtask 9.10, so its dependency 10 is read as task 10.',
    '9.2 Task 2: One dependency is left out: it depends on itself, 9.2.',
  ]);
});

test('parents and subtasks that disagree, strange statuses and broken entries are all accounted for', () => {
  const list = withTasks(
    task(1, { status: 'done', subtasks: [task(1)] }),
    task(2, { subtasks: [task(1, { status: 'done' })] }),
    task(3, { status: 'deferred', subtasks: [task(1)] }),
    task(4, { status: 'review' }),
    task(5, { status: 'someday' }),
    task(6, { dependencies: [1, '1.1'] }),
    'Write the docs',
  ).read();

  expect(outline(list)).toEqual(['2.1 done', '3.1 on hold', '4 manual', '5 on hold', '6 open']);
  expect(reasons(list)).toEqual([
    '"Write the docs": It has no title or description.',
    expect.stringMatching(/^1\.1 .*parent 1 is done/),
    expect.stringMatching(/^2 .*subtasks are all finished/),
    expect.stringMatching(/^5 .*"someday" is not known/),
  ]);
});

test('the current tag is read unless another is chosen, and a tick stays within its tag', async () => {
  const tags = { master: { tasks: [task(1)] }, loans: { tasks: [task(1, { subtasks: [task(1), task(2)] })] } };
  const box = project({
    [TASKS_JSON]: tags,
    '.taskmaster/state.json': { currentTag: 'loans' },
    '.taskmaster/docs/prd.txt': '',
  });

  expect(box.read()).toMatchObject({
    tag: 'loans',
    name: 'loans',
    context: [path.join(box.root, '.taskmaster/docs/prd.txt')],
  });
  expect(reasons(box.read())).toEqual([expect.stringMatching(/"master", with 1 task.*--tag/)]);
  expect(outline(box.read('master'))).toEqual(['1 open']);
  expect(() => box.read('lons')).toThrow('Its tags are master, loans');

  const [parent] = tags.loans.tasks;
  await box.tick(['1.1']);
  parent.subtasks[0].status = 'done';
  expect(box.text(TASKS_JSON)).toBe(JSON.stringify(tags, null, 2));
  await box.tick(['1.2']);
  parent.subtasks[1].status = parent.status = 'done';
  expect(box.text(TASKS_JSON)).toBe(JSON.stringify(tags, null, 2));
});

test("a file from before tags is known by its shape, and another program's tasks.json is no list", () => {
  const box = project({
    'tasks/tasks.json': { tasks: [task(1)] },
    '.vscode/tasks.json': { tasks: [{ label: 'build' }] },
  });
  expect(outline(box.read())).toEqual(['1 open']);
  expect(findLists(path.join(box.root, '.vscode'))).toEqual([]);
  expect(() => project({ [TASKS_JSON]: '{\n"master": {"tasks": [,]}}' }).read()).toThrow(
    /tasks\.json:2: This is not valid JSON/,
  );
});

test('a parent stays open while one of its subtasks cannot be read', async () => {
  const box = withTasks(task(1, { subtasks: [task(1), { id: 2 }] }));
  await box.tick(['1.1']);
  expect(JSON.parse(box.text(TASKS_JSON)).master.tasks).toMatchObject([
    { status: 'pending', subtasks: [{ status: 'done' }, {}] },
  ]);
});
