import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, sandbox } from '../support/sandbox.js';
import { rowsOf, schemaOf, versionOf } from './ledger.js';
import { unpack } from './unpack.js';

const MINE = ['dirty.txt', 'untracked.txt', 'staged.txt', 'key.local'];

/** Oldest first. */
async function runsOf(box) {
  const { runs } = await box.json(['status', '--all']);
  return runs.map(({ taskId, errorCode, status }) => `${taskId} ${errorCode ?? status}`).reverse();
}

const statesOf = ({ tasks }) => Object.fromEntries(tasks.map(({ taskId, status }) => [taskId, status]));
const expectIntact = async (box) => expect(await box.json(['verify-hash'])).toMatchObject({ exit: 0 });

test('the ledger opens with the schema of a new one, and every project keeps its runs and their seals', async () => {
  const [box, fresh] = [unpack('v2'), sandbox()];
  const sealedRuns = () =>
    rowsOf(box, 'SELECT id, status, errorCode, attempt, contractHash FROM runs ORDER BY sequence');
  const before = sealedRuns();
  expect(versionOf(box)).toBe(2);

  expect(await runsOf(box)).toEqual([
    'sum CHECK_FAILED',
    'sum SUCCESS',
    'look SUCCESS',
    'draft SUCCESS',
    'greet CHECK_FAILED',
    'ready SUCCESS',
    'wreck SCOPE_VIOLATION',
  ]);
  await fresh.run({ task_type: 'validation', worker: 'none' });
  expect(versionOf(box)).toBe(versionOf(fresh));
  expect(schemaOf(box)).toEqual(schemaOf(fresh));
  expect(sealedRuns()).toEqual(before);

  for (const [project, count] of Object.entries({ project: 7, takeover: 3, phase: 3, longrun: 3, pipeline: 8 })) {
    box.repo = `${box.root}/${project}`;
    expect(await runsOf(box)).toHaveLength(count);
    await expectIntact(box);
  }
});

test('results, diffs, tasks and costs read as they were sealed, and an altered file is found', async () => {
  const box = unpack('v2');
  const sealed = JSON.parse(box.read('contracts/core__sum__d2.result.json'));
  const { logArtifact: _log, patchArtifact: _patch, ...fields } = sealed;

  expect(await box.json(['await', box.named('sum', 'd2')])).toMatchObject({ ...fields, exit: 0 });
  expect(await box.json(['await', box.named('look')])).toMatchObject({ exit: 0, report: 'All well.' });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ state: 'accepted', counts: { implementation: 2 } });
  expect((await box.cli(['diff', sealed.runId])).stdout).toContain('-a * b\n+a + b\n');
  expect((await box.cli(['diff', sealed.runId, '--task'])).stdout).toContain('-Committed\n+a + b\n');
  expect((await box.cli(['usage'])).stdout).toContain('$1.75');

  fs.appendFileSync(box.path('contracts/core__greet__d1.patch'), '\n');
  expect((await box.cli(['verify-hash'])).code).toBe(6);
});

test("undo brings back the user's files, index, modes and links after gc, and a finished run is then accepted", async () => {
  const box = unpack('v2');
  expect(await box.json(['gc', '--older-than', '0'])).toMatchObject({ exit: 0 });

  expect(await box.json(['undo', box.named('wreck')])).toMatchObject({ exit: 0, removed: ['src/new.bin'], lost: [] });

  for (const file of MINE) expect(box.read(file)).toBe(`My own ${file}\n`);
  expect(box.git('show', ':staged.txt')).toBe('Staged');
  expect(box.read('src/old.txt')).toBe('Committed\n');
  expect(fs.statSync(box.path('src/tool.sh')).mode & 0o111).toBe(0);
  expect(fs.readlinkSync(box.path('src/link'))).toBe('old.txt');

  expect(await box.json(['accept', box.named('ready')])).toMatchObject({ exit: 0 });
  expect(await box.json(['task', 'show', 'ready'])).toMatchObject({ state: 'accepted' });
});

test('undo and accept still see an edit made since, and a stored undo can be undone', async () => {
  const box = unpack('v2');
  box.write('dirty.txt', 'Edited since.');
  box.write('src/ready.txt', 'Edited since.');

  expect(await box.json(['undo', box.named('wreck')])).toMatchObject({ exit: 3, error: { code: 'UNDO_CONFLICT' } });
  expect(box.read('dirty.txt')).toBe('Edited since.');
  expect(await box.json(['accept', box.named('ready')])).toMatchObject({ exit: 3, error: { code: 'STALE_RESULT' } });

  expect(await box.json(['undo', rowsOf(box, 'SELECT id FROM undos')[0].id])).toMatchObject({ exit: 0 });
  expect(box.read('src/draft.txt')).toBe('A draft\n');
});

test('a failed run is retried as its second attempt, and accepted', async () => {
  const box = unpack('v2');

  const retried = await box.json(['retry', box.named('greet'), '--wait']);

  expect(retried).toMatchObject({ exit: 0, attempt: 2, modifiedFiles: ['src/greet.txt'] });
  expect((await box.cli(['diff', retried.runId, '--task'])).stdout).toMatch(/new file.*\+Hello\n$/s);
  expect(await box.json(['accept', retried.runId])).toMatchObject({ exit: 0 });
  await expectIntact(box);
});

test('a takeover keeps its cap and its rules, and is finished with the contract that was drafted', async () => {
  const box = unpack('v2', 'takeover');
  box.write(box.named('hard', 'd4'), box.read(box.named('hard', 'd3')));
  expect(await box.run(box.named('hard', 'd4'))).toMatchObject({ exit: 3, error: { code: 'TAKEOVER_REQUIRED' } });

  box.write('src/hard.txt', 'Right\n');
  box.write('src/old.txt', 'Outside the scope\n');
  const validate = () => box.run(box.named('hard', 'validation-1'), ['--worker', 'none']);
  expect(await validate()).toMatchObject({ exit: 3, error: { code: 'TAKEOVER_VIOLATION' } });

  box.write('src/old.txt', 'Committed\n');
  const validated = await validate();
  expect(validated).toMatchObject({ exit: 0, taskModifiedFiles: ['src/hard.txt'] });
  expect(await box.json(['accept', validated.runId])).toMatchObject({ exit: 0 });
  expect(await box.json(['task', 'show', 'hard'])).toMatchObject({ state: 'accepted', counts: { implementation: 3 } });
});

test('a phase half done is finished, and no step is repeated', async () => {
  const box = unpack('v2', 'phase');
  const firstStep = box.git('rev-parse', 'HEAD');
  fs.rmSync(box.path('.git/hooks/pre-commit'));

  const { warnings } = await box.json(['phase', 'run', 'mvp', '--dry-run']);
  expect(codesOf(warnings)).not.toContain('DRAFT_NOT_APPROVED');

  expect(await box.json(['phase', 'run', 'mvp'])).toMatchObject({ exit: 0, status: 'completed' });

  expect(box.git('log', '--reverse', '--format=%s', `${firstStep}..HEAD`).split('\n')).toEqual([
    'feat(mvp): step 1 — part-1',
    'chore(mvp): step 1 output',
    'feat(mvp): step 2 — part-2',
    'chore(mvp): step 2 output',
    'chore(mvp): mark phase completed',
  ]);
  // The worker adds a line each time that it is given a step.
  for (const step of [0, 1, 2]) expect(box.git('show', `HEAD:src/${step}.txt`)).toBe('done');
  expect(box.git('status', '--short')).toBe('');
  await expectIntact(box);
});

test('a long run goes on with its objective, its check and its earlier iterations', async () => {
  const box = unpack('v2', 'longrun');
  expect(await box.json(['longrun', 'status'])).toMatchObject({ status: 'limit', objective: 'Count to three' });

  const ended = await box.json(['longrun', 'run']);

  expect(ended).toMatchObject({ exit: 0, status: 'done', verified: true, iterations: 3 });
  expect(box.read('src/count.txt')).toBe('One more\n'.repeat(3));
  expect((await box.json(['task', 'list'])).tasks).toHaveLength(1);
  await expectIntact(box);
});

test('a waiting task is approved, a conflict is resolved in its worktree, and the plan lands', async () => {
  const box = unpack('v2', 'pipeline');
  const pipeline = (...args) => box.json(['pipeline', ...args]);
  expect(statesOf(await pipeline('status'))).toEqual({
    first: 'merged',
    second: 'merge_conflict',
    waiting: 'review_passed',
    later: 'blocked',
  });
  expect((await box.cli(['pipeline', 'diff', 'waiting'])).stdout).toContain('+waiting\n');

  // The review still holds: the task is merged on this one approval.
  expect(await pipeline('approve', 'waiting')).toMatchObject({ exit: 0 });
  expect(statesOf(await pipeline('run'))).toMatchObject({ waiting: 'merged', later: 'review_passed' });

  const { worktree, targetBranch } = await pipeline('show', 'second');
  expect(() => box.git('-C', worktree, 'merge', targetBranch)).toThrow();
  box.write(`${worktree}/src/list.txt`, 'first and second\n');
  box.git('-C', worktree, 'commit', '--all', '--no-edit');
  expect(await pipeline('resolve', 'second')).toMatchObject({ exit: 0 });
  expect(statesOf(await pipeline('run'))).toMatchObject({ second: 'review_passed' });

  for (const task of ['second', 'later']) expect(await pipeline('approve', task)).toMatchObject({ exit: 0 });
  expect(await pipeline('run')).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });

  expect(['list', 'waiting', 'later'].map((name) => box.git('show', `main:src/${name}.txt`))).toEqual([
    'first and second',
    'waiting',
    'later',
  ]);
  expect(box.git('status', '--short', '--untracked-files=no')).toBe('');
  expect(fs.readdirSync(`${box.home}/worktrees`)).toEqual([]);
  await expectIntact(box);
});

test('projects that were moved before the upgrade keep their history', async () => {
  const box = unpack('v2');
  const enter = (project) => {
    box.repo = `${box.root}/${project}-moved`;
    fs.renameSync(`${box.root}/${project}`, box.repo);
  };

  enter('project');
  expect(await box.json(['undo', box.named('wreck')])).toMatchObject({ exit: 0, lost: [] });
  expect([box.read('dirty.txt'), box.has('../project')]).toEqual(['My own dirty.txt\n', false]);
  await expectIntact(box);

  enter('longrun');
  expect(await box.json(['longrun', 'status'])).toMatchObject({ status: 'limit', iterations: 2 });

  enter('pipeline');
  expect(statesOf(await box.json(['pipeline', 'status']))).toMatchObject({ waiting: 'review_passed' });
  expect((await box.cli(['pipeline', 'diff', 'waiting'])).stdout).toContain('+');
});
