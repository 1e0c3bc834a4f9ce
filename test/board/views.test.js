import fs from 'node:fs';
import { expect, test } from 'vitest';
import { seedRuns } from '../../scripts/support/seed-runs.mjs';
import { layOutDiff } from '../../src/board/diff-layout.ts';
import { openBoard } from '../support/board.js';
import { FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

test('runs of every project are filtered and paged, and their cost is totalled by day and worker', async () => {
  const box = sandbox();
  box.worker(`print({ event: 'usage', input: 7, output: 3, costUsd: 0.25 }); ${FIX_AND_ANSWER}`);
  const { runId } = await box.run();
  box.write('../other/note.txt', '');
  await box.run({
    task: 'look',
    task_type: 'validation',
    worker: 'none',
    verify: ['false'],
    workspace: box.path('../other'),
  });
  const board = await openBoard(box);
  const tasksIn = async (query) =>
    (await board.ask(`/runs?${new URLSearchParams(query)}`)).runs.map(({ taskId }) => taskId);

  const { projects } = await board.ask('/runs');
  expect(await tasksIn({})).toEqual(['look', 'sum']);
  expect(await tasksIn({ projectKey: projects.find(({ name }) => name === 'other').key })).toEqual(['look']);
  expect(await tasksIn({ status: 'SUCCESS' })).toEqual(['sum']);
  expect(await tasksIn({ status: 'live' })).toEqual([]);
  expect(await tasksIn({ worker: 'none', taskType: 'validation', text: 'check_failed' })).toEqual(['look']);
  expect(await tasksIn({ text: '%' })).toEqual([]);

  const { days, byDayAndWorker } = await board.ask('/cost?days=7');
  expect(days).toHaveLength(7);
  expect(byDayAndWorker).toMatchObject([
    { day: (await box.json(['usage'])).byDay[0].day, worker: 'script', tokenUsage: { total: 10, costUsd: 0.25 } },
    { worker: 'none', tokenUsage: { costUsd: null } },
  ]);

  seedRuns(box.home, runId, 60);
  const [first, last] = [await board.ask('/runs'), await board.ask('/runs?page=9')];
  expect(last).toMatchObject({ total: 62, page: 2, pages: 2 });
  expect(new Set([...first.runs, ...last.runs].map((run) => run.runId)).size).toBe(62);
});

test('a diff has its tests first, whatever its files are called, and a forged result is not shown', async () => {
  const box = sandbox();
  box.worker(
    `${FIX} write('test/ü "b".test.js', '-- a\\n\\u202Eb\\n'); write('src/a.bin', Buffer.from([0, 1])); fs.rmSync('README.md'); answer();`,
  );
  const { runId, resultArtifact } = await box.run({ scope: ['**'] });
  const board = await openBoard(box);

  for (const kind of ['diff', 'task-diff']) {
    const { files, notShown } = await board.ask(`/runs/${runId}/${kind}`);
    expect(notShown).toEqual([]);
    expect(files).toMatchObject([
      { path: 'test/ü "b".test.js', isTest: true, remark: 'new file', additions: 2 },
      { path: 'README.md', remark: 'deleted', deletions: 1 },
      { path: 'src/a.bin', lines: [] },
      { path: 'src/sum.js', lines: [{ kind: 'note' }, { kind: 'del', before: 1 }, { kind: 'add', after: 1 }] },
    ]);
  }
  expect((await board.ask(`/runs/${runId}/diff`)).files[0].lines.at(-1).text).toBe('⟨U+202E⟩b');
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({
    result: { status: 'SUCCESS' },
    verification: { ok: true },
  });

  fs.appendFileSync(resultArtifact, ' ');
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({
    result: null,
    problem: { code: 'HASH_MISMATCH' },
    verification: { ok: false },
  });
});

test('a diff that is too long says so, and keeps its tests', () => {
  const added = (file, count) =>
    `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -0,0 +1,${count} @@\n${'+x\n'.repeat(count)}`;
  const diff = layOutDiff(
    added('a.js', 40_000) + added('t.js', 2),
    ['.env', 'a.js', 't.js'],
    (file) => file === 't.js',
  );

  expect(diff).toMatchObject({ isCut: true, notShown: ['.env'] });
  expect(diff.files.map(({ path, lines }) => [path, lines.length])).toEqual([
    ['t.js', 3],
    ['a.js', 29_997],
  ]);
});
