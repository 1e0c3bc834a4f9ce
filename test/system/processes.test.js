import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { findMembers } from '../../src/system/processes/process-tree.ts';
import { listFromPs } from '../../src/system/processes/table.ts';

const row = (pid, parent, group, startTime = '5', marks = []) => ({
  pid,
  parent,
  group,
  startTime,
  hasMark: (mark) => marks.includes(mark),
  isOlderThan: () => false,
});
const pidsOf = (family, table) =>
  findMembers({ mark: 'M', leader: { pid: 10, startTime: '5' }, ...family }, table)
    .map(({ pid }) => pid)
    .sort();

test('a process tree is the leader, its group, the processes with the mark, and their descendants', () => {
  const table = [
    row(10, 1, 10),
    row(11, 1, 10),
    row(12, 10, 12),
    row(13, 12, 13),
    row(14, 1, 14, '5', ['M']),
    row(15, 14, 15),
    row(16, 1, 16),
  ];

  expect(pidsOf({ isFresh: false }, table)).toEqual([10, 11, 12, 13, 14, 15]);
});

test("a stranger with the leader's pid, and its group, are no part of it", () => {
  expect(pidsOf({ isFresh: true }, [row(10, 1, 10, '9'), row(11, 10, 10, '9')])).toEqual([]);
  expect(pidsOf({ isFresh: false }, [row(11, 1, 10, '9')])).toEqual([]);
});

test('without process groups, an orphan belongs if it is younger than the leader', () => {
  expect(pidsOf({ isFresh: true }, [row(11, 10, null, '6'), row(12, 10, null, '4')])).toEqual([11]);
});

test('ps stands in for /proc', async () => {
  const child = spawn('sleep', ['600'], {
    env: { PATH: process.env.PATH, OUR_MARK: '1' },
    detached: true,
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill('SIGKILL'));

  const carriers = (await listFromPs()).filter((candidate) => candidate.hasMark('OUR_MARK'));

  expect(carriers).toMatchObject([{ pid: child.pid, parent: process.pid, group: child.pid }]);
});
