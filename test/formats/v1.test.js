import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { rowsOf, schemaOf, versionOf } from './ledger.js';
import { unpack } from './unpack.js';

const versionOne = () => unpack('v1');
const MINE = ['dirty.txt', 'untracked.txt', 'staged.txt', 'key.local'];

test('several commands at once migrate the ledger to the schema of a new one, and keep its runs', async () => {
  const [box, fresh] = [versionOne(), sandbox()];
  const sealedRuns = () => rowsOf(box, 'SELECT * FROM runs WHERE sequence <= 6');
  const before = sealedRuns();
  expect(versionOf(box)).toBe(1);

  const looks = await Promise.all([1, 2, 3].map(() => box.json(['status'])));
  await fresh.run({ task_type: 'validation', worker: 'none' });

  for (const { runs } of looks) {
    expect(runs.map(({ taskId, errorCode, status }) => `${taskId} ${errorCode ?? status}`).reverse()).toEqual([
      'sum CHECK_FAILED',
      'sum SUCCESS',
      'look SUCCESS',
      'draft SUCCESS',
      'greet CHECK_FAILED',
      'wreck SCOPE_VIOLATION',
    ]);
  }
  expect(versionOf(box)).toBe(versionOf(fresh));
  expect(schemaOf(box)).toEqual(schemaOf(fresh));
  expect(sealedRuns()).toMatchObject(before);
});

test('results, hashes, tasks and costs read as they were sealed', async () => {
  const box = versionOne();
  const sealed = JSON.parse(box.read('contracts/core__sum__d2.result.json'));
  const { logArtifact: _log, patchArtifact: _patch, ...fields } = sealed;

  expect(await box.json(['await', box.named('sum', 'd2')])).toMatchObject({ ...fields, formatVersion: 1, exit: 0 });
  expect(await box.json(['await', box.named('look')])).toMatchObject({ exit: 0, report: 'All well.' });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ state: 'accepted', counts: { implementation: 2 } });
  expect((await box.cli(['report', sealed.runId])).stdout).toContain('src/sum.txt');
  expect((await box.cli(['usage'])).stdout).toContain('$1.50');
  expect((await box.cli(['verify-hash'])).code).toBe(0);

  fs.appendFileSync(box.path('contracts/core__greet__d1.patch'), '\n');
  expect((await box.cli(['verify-hash'])).code).toBe(6);
});

test("diff shows an old run's patch, and works out its task's from the old snapshots", async () => {
  const box = versionOne();
  const diff = async (...flags) => (await box.cli(['diff', box.named('sum', 'd2'), ...flags])).stdout;

  expect(await diff()).toContain('-a * b\n+a + b\n');
  expect(await diff('--task')).toContain('-Committed\n+a + b\n');
});

test("undo brings back the user's files, index, modes and links from the old snapshots, also after gc", async () => {
  const box = versionOne();
  expect(await box.json(['gc', '--older-than', '0'])).toMatchObject({ exit: 0 });

  expect(await box.json(['undo', box.named('wreck')])).toMatchObject({ exit: 0, removed: ['src/new.bin'], lost: [] });

  for (const file of MINE) expect(box.read(file)).toBe(`My own ${file}\n`);
  expect(box.git('show', ':staged.txt')).toBe('Staged');
  expect(box.read('src/old.txt')).toBe('Committed\n');
  expect(fs.statSync(box.path('src/tool.sh')).mode & 0o111).toBe(0);
  expect(fs.readlinkSync(box.path('src/link'))).toBe('old.txt');
});

test('undo still sees an edit made since, and an old undo can be undone', async () => {
  const box = versionOne();
  box.write('dirty.txt', 'Edited since.');

  expect(await box.json(['undo', box.named('wreck')])).toMatchObject({ exit: 3, error: { code: 'UNDO_CONFLICT' } });
  expect(box.read('dirty.txt')).toBe('Edited since.');

  expect(await box.json(['undo', rowsOf(box, 'SELECT id FROM undos')[0].id])).toMatchObject({ exit: 0 });
  expect(box.read('src/draft.txt')).toBe('A draft\n');
});

test('a run whose stored plan lacks newer configuration keys can be rechecked and retried', async () => {
  const box = versionOne();
  const { runId } = await box.json(['status', box.named('greet')]);
  expect(JSON.parse(box.read(`${box.home}/runs/${runId}/plan.json`)).config).not.toHaveProperty('notify');

  expect(await box.json(['recheck', runId])).toMatchObject({ recheckOf: runId, workerError: { code: 'CHECK_FAILED' } });
  const retried = await box.json(['retry', runId, '--wait']);

  expect(retried).toMatchObject({ exit: 0, attempt: 2, modifiedFiles: ['src/greet.txt'] });
  expect((await box.cli(['diff', retried.runId, '--task'])).stdout).toMatch(/new file.*\+Hello\n$/s);
  expect((await box.cli(['verify-hash'])).code).toBe(0);
});

test('solve takes up an old task, and old violations still stand', async () => {
  const box = versionOne();

  expect(await box.json(['solve', box.named('greet')])).toMatchObject({ exit: 0, result: { attempt: 2 } });

  const { violations } = await box.json(['recheck', box.named('wreck')]);
  expect(violations.map(({ path }) => path)).toEqual(['dirty.txt', 'staged.txt', 'untracked.txt']);
});

test('a run that the old release never sealed is recovered', async () => {
  const box = versionOne();
  const inFolder = { cwd: `${box.root}/folder` };

  const result = await box.json(['await', 'core__cut__d1.pending.md'], inFolder);

  expect(result).toMatchObject({ workerError: { code: 'INTERRUPTED' }, attemptCounted: false });
  expect(result.warnings.map(({ code }) => code)).not.toContain('CHANGES_UNKNOWN');
  expect(box.read('../folder/half.txt')).toBe('Half\n');
  expect((await box.cli(['verify-hash'], inFolder)).code).toBe(0);
});
