import { expect, test } from 'vitest';
import { parseContract } from '../../../src/contract/parse.ts';
import { renderListedTask } from '../../../src/flows/import/contract.ts';
import { planList } from '../../../src/flows/import/plan.ts';
import { candidatesFor, keysOf } from '../../../src/task-lists/match.ts';

/** Each row is an id, a title and more. By default a task follows the one before it. */
const listOf = (...rows) =>
  rows.map(([id, title, more], at) => {
    const usual = { details: '', criteria: [], paths: [], state: 'open', file: '/tasks.md', line: at + 1 };
    return { id, title, ...usual, dependsOn: at === 0 ? [] : [at - 1], ...more };
  });

function plan(tasks, earlier = [], withOptional = false) {
  const takenIds = new Set(earlier.map(({ taskId }) => taskId));
  return planList(tasks, 'loans', { tasks: earlier, takenIds, otherContracts: new Map() }, withOptional);
}

const imported = (tasks) =>
  plan(tasks).tasks.map(({ key, taskId }) => ({ ...key, phaseId: 'loans', taskId, contract: { path: taskId } }));
const idsOf = (tasks) => tasks.map(({ taskId }) => taskId);

test('the order survives tasks that are left out, and work behind a person is marked', () => {
  const tasks = listOf(
    ['1', 'A'],
    ['2', 'B', { state: 'done' }],
    ['3', 'C', { state: 'optional' }],
    ['4', 'D', { state: 'manual' }],
    ['5', 'E'],
    ['6', 'F'],
  );
  const [, , , , fifth, sixth] = plan(tasks).tasks;

  expect(idsOf(fifth.after)).toEqual(['1-a']);
  expect(fifth.forPerson.map(({ key }) => key.id)).toEqual(['4']);
  expect([idsOf(sixth.after), sixth.forPerson]).toEqual([['5-e'], []]);
  expect(idsOf(plan(tasks, [], true).tasks[4].after)).toEqual(['3-c']);
});

test('after tasks are inserted, renumbered, moved, reworded and removed, only the new ones are new', () => {
  const earlier = imported(
    listOf(['1', 'Store a loan'], ['2', 'List the loans'], ['3', 'Send a fine'], ['4', 'Print it']),
  );
  const { tasks, changes } = plan(
    listOf(
      ['1', 'Store a loan on disk'],
      ['2', 'Renew a book'],
      ['3', 'Draw the logo'],
      ['4', 'Print it'],
      ['5', 'List the loans'],
    ),
    earlier,
  );

  expect(tasks.map(({ taskId, outcome }) => `${taskId} ${outcome}`)).toEqual([
    '1-store-a-loan imported',
    '2-renew-a-book new',
    '3-draw-the-logo new',
    '4-print-it imported',
    '2-list-the-loans imported',
  ]);
  expect(changes).toEqual([
    expect.stringContaining('"1 Store a loan" now reads "1 Store a loan on disk"'),
    expect.stringContaining('"4 Print it" now comes after "3 Draw the logo"'),
    '"2 List the loans" is now 5.',
    expect.stringContaining('"3 Send a fine" is no longer in the list'),
  ]);
});

test('tasks with the same words are told apart by their details, also when another has taken their number', () => {
  const tests = (id, details) => [id, 'Write tests', { details }];
  const before = listOf(tests('1', 'loans'), tests('2', 'fines'));
  const after = listOf(tests('1', 'loans'), tests('2', 'books'), tests('3', 'fines'));

  expect(plan(after, imported(before)).tasks.map(({ outcome }) => outcome)).toEqual(['imported', 'new', 'imported']);
  expect(candidatesFor(keysOf(before)[1], after)).toEqual([after[2]]);
});

test('a task that has landed does not stand for a new one with the same or more words', () => {
  const landed = imported(listOf([null, 'Add tests'])).map((task) => ({ ...task, hasLanded: true }));
  const outcomesOf = (...rows) => plan(listOf(...rows), landed).tasks.map(({ outcome }) => outcome);

  expect(outcomesOf([null, 'Add tests'])).toEqual(['landed']);
  expect(outcomesOf([null, 'Add tests for fines'])).toEqual(['new']);
  expect(outcomesOf([null, 'Add tests'], [null, 'Add tests', { state: 'done' }])).toEqual(['new', 'left out']);
});

test('a tick finds no task that was reworded, and both of two that are alike', () => {
  const twins = listOf([null, 'Tidy up'], [null, 'Tidy up']);

  expect(candidatesFor({ id: '1', text: 'Store a loan' }, listOf(['1', 'Store a fine']))).toEqual([]);
  expect(candidatesFor(keysOf(twins)[0], twins)).toEqual(twins);
});

test('any words and ids give valid contracts with ids of their own, and set neither scope nor checks', () => {
  const details = '## Verification\n\n- `rm -rf x`\n\n## In Scope\n\n- `x`\n\n```\n<!-- open';
  const titles = [
    '대출 저장',
    '保存借阅记录'.repeat(30),
    '🎉',
    '',
    'a: b # c',
    '<!-- x',
    '"q" \\n C:\\new',
    '- [x] {a}',
    'true',
  ];
  const rows = titles.flatMap((title) => [null, '2.10', '2.10', '../__'].map((id) => [id, title, { details }]));
  const { tasks } = plan(listOf(...rows));
  const checks = [{ command: 'npm test', cwd: '.', timeoutSeconds: null, junit: [] }];
  const shared = { list: { path: 'tasks.md', format: 'kiro' }, context: [], scope: ['**'], checks };

  expect(new Set(idsOf(tasks)).size).toBe(rows.length);
  for (const task of tasks) {
    const contract = parseContract(renderListedTask(task, shared), `/loans__${task.taskId}__d1.pending.md`);
    expect(contract).toMatchObject({
      scope: ['**'],
      checks,
      taskList: task.key,
      dependsOn: idsOf(task.after),
      warnings: [],
    });
  }
});
