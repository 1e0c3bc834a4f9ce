import { describe, expect, test } from 'vitest';
import {
  afterFix,
  codesOf,
  FIX,
  FIX_AND_ANSWER,
  isAlive,
  SUM_CHECK,
  SUM_FILES,
  sandbox,
  until,
} from '../support/sandbox.js';
import { GOOD_SUM } from '../support/tasks.js';
import { canMount, contentsOf, smallDisk, withFilesUpTo } from './support.js';

const DISK_FULL = { exit: 4, error: { code: 'DISK_FULL', hint: expect.stringContaining('Free some space') } };
const PAUSE = "signal('paused', process.pid); await waitFor('go');";
const PAUSING_CHECK = afterFix('touch "$SIGNALS/paused"; until [ -e "$SIGNALS/go" ]; do sleep 0.05; done');
const BIG = 'My own.\n'.repeat(200_000);

function project() {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': '*.local\n' } });
  box.write('README.md', 'My own edit.');
  box.worker(FIX_AND_ANSWER);
  return box;
}

const outOfSpace = {
  exit: 4,
  deliverable: false,
  attemptCounted: false,
  workerError: { message: expect.stringContaining('Free some space') },
};

describe.runIf(canMount)('on a disk that is really full', () => {
  test.each([
    ['a new home', 0, false],
    ['a new home with room for the plan alone', 20_000, false],
    ['a home in use', 0, true],
    ['a home in use with room for little', 48_000, true],
  ])('%s refuses a dispatch, and takes it once there is room', async (_, spareBytes, isUsed) => {
    const box = project();
    const disk = smallDisk(box.home);
    if (isUsed) await box.run({ task: 'earlier', task_type: 'validation', worker: 'none', verify: ['true'] });
    const [contract, before] = [box.contract(), contentsOf(box.repo)];
    disk.fill(spareBytes);

    expect(await box.run(contract)).toMatchObject(DISK_FULL);
    expect(contentsOf(box.repo)).toEqual(before);

    disk.free();
    expect(await box.run(contract)).toMatchObject({ exit: 0, attempt: 1 });
    expect((await box.cli(['verify-hash'])).code).toBe(0);
  });

  test("no worker starts while the home has no room for a copy of the user's work", async () => {
    const box = project();
    box.write('notes.txt', BIG);
    smallDisk(box.home).fill(1_000_000);

    expect(await box.run()).toMatchObject(outOfSpace);
    expect(box.read('src/sum.js')).toBe(SUM_FILES['src/sum.js']);
  });

  test.each([
    ['works', `${FIX} ${PAUSE} answer();`, SUM_CHECK],
    ['is checked', FIX_AND_ANSWER, PAUSING_CHECK],
  ])('a home that fills while the worker %s ends the wait, and the run is sealed later', async (_, work, check) => {
    const box = project();
    const disk = smallDisk(box.home);
    box.worker(work);
    const runId = await box.dispatch({ verify: [check] });
    await box.signalled('paused');
    const { runnerPid } = await box.json(['status', runId]);

    disk.fill();
    box.signal('go');
    expect(await box.json(['await', runId])).toMatchObject(DISK_FULL);
    await until(() => !isAlive(runnerPid));

    disk.free();
    expect(await box.json(['await', runId])).toMatchObject({
      exit: 4,
      attemptCounted: false,
      modifiedFiles: ['src/sum.js'],
    });
    expect(box.read('src/sum.js')).toBe(GOOD_SUM);
    expect((await box.cli(['undo', runId])).code).toBe(0);
    expect(box.git('status', '--short')).toBe(' M README.md');
  });

  test('a result for which the workspace has no room is kept in the home, and says so', async () => {
    const box = project();
    const disk = smallDisk(box.repo);
    const runId = await box.dispatch({ folder: box.path('contracts'), verify: [PAUSING_CHECK] });
    await box.signalled('paused');

    // Room for the log, but not for the patch and the result as well.
    disk.fill(4096);
    box.signal('go');
    const result = await box.json(['await', runId]);

    expect(result).toMatchObject({ exit: 0, resultArtifact: expect.stringContaining(box.home) });
    expect(codesOf(result.warnings)).toContain('SEALED_IN_HOME');
    expect(Object.keys(contentsOf(box.path('contracts')))).toEqual([box.path('contracts/core__sum__d1.pending.md')]);
    expect((await box.cli(['verify-hash'])).code).toBe(0);
  });

  test('a file that a worker cut short in a full workspace is brought back by undo, once there is room', async () => {
    const box = project();
    const disk = smallDisk(box.repo);
    box.write('src/notes.txt', BIG);
    box.worker(`write('src/notes.txt', 'x'); ${PAUSE} write('src/more.txt', 'More.'); answer();`);
    const runId = await box.dispatch();
    await box.signalled('paused');

    disk.fill();
    box.signal('go');
    expect(await box.json(['await', runId])).toMatchObject({
      deliverable: false,
      workerError: { code: 'WORKER_CRASHED', message: expect.stringContaining('ENOSPC') },
    });
    expect(await box.json(['undo', runId])).toMatchObject(DISK_FULL);

    disk.free();
    expect((await box.cli(['undo', runId])).code).toBe(0);
    expect(box.read('src/notes.txt') === BIG).toBe(true);
    expect(box.git('status', '--short')).toBe(' M README.md\n?? src/notes.txt');
  });
});

describe('under a limit on the size of files', () => {
  test.each([
    ['the plan', 0],
    ['the ledger', 16],
  ])('a dispatch that cannot write %s is refused, and is taken without the limit', async (_, kibibytes) => {
    const box = project();
    const contract = box.contract();

    expect(await box.run(contract, [], withFilesUpTo(kibibytes))).toMatchObject(DISK_FULL);
    expect(await box.run(contract)).toMatchObject({ exit: 0, attempt: 1 });
  });

  test("no worker starts unless the user's work could be copied", async () => {
    const box = project();
    box.write('notes.txt', BIG);

    expect(await box.run({}, [], withFilesUpTo(1024))).toMatchObject(outOfSpace);
    expect(box.read('src/sum.js')).toBe(SUM_FILES['src/sum.js']);
  });

  test('work whose patch cannot be written is not called good, and is kept', async () => {
    const box = project();
    box.worker(
      `for (const name of 'abc') write('src/' + name, (name.repeat(99) + '\\n').repeat(6000)); ${FIX_AND_ANSWER}`,
    );

    expect(await box.run({}, [], withFilesUpTo(1024))).toMatchObject(outOfSpace);
    expect(box.read('src/sum.js')).toBe(GOOD_SUM);
  });

  test('an undo that cannot write leaves the file whole, and can be repeated', async () => {
    const box = project();
    box.write('src/notes.txt', BIG);
    box.worker(`write('src/notes.txt', 'Theirs.'); ${FIX_AND_ANSWER}`);
    const { runId } = await box.run();

    expect(await box.json(['undo', runId], withFilesUpTo(1024))).toMatchObject(DISK_FULL);
    expect(box.read('src/notes.txt')).toBe('Theirs.');

    expect((await box.cli(['undo', runId])).code).toBe(0);
    expect(box.read('src/notes.txt') === BIG).toBe(true);
  });
});
