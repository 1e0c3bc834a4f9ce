import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { afterFix, codesOf, FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { contentsOf, heedingModes } from './support.js';

const WAITING_CHECK = 'touch "$SIGNALS/paused"; until [ -e "$SIGNALS/go" ]; do sleep 0.05; done';
const WAITS = "signal('paused'); await waitFor('go');";

function makeReadOnly(folder) {
  fs.chmodSync(folder, 0o555);
  onTestFinished(() => fs.chmodSync(folder, 0o755));
}

test('a read-only contract folder is left as it is: the result stays in the home, and a retry says why it cannot be written', async () => {
  const box = sandbox();
  box.worker("write('src/sum.js', 'export const sum = () => 0;'); answer();");
  const contract = box.contract();
  makeReadOnly(box.contracts);

  const result = await box.run(contract, [], heedingModes());

  expect(result).toMatchObject({ exit: 1, resultArtifact: expect.stringContaining(box.home) });
  expect(codesOf(result.warnings)).toContain('SEALED_IN_HOME');
  expect((await box.cli(['verify-hash', contract])).code).toBe(0);
  expect(await box.json(['retry', result.runId], heedingModes())).toMatchObject({
    error: { code: 'ACCESS_DENIED', message: expect.stringContaining(box.contracts) },
  });
  expect(Object.keys(contentsOf(box.contracts))).toEqual([contract]);
});

test('an earlier result in a folder that has become read-only is not replaced, and both runs verify', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const first = await box.run();
  const before = contentsOf(box.contracts);
  makeReadOnly(box.contracts);

  const second = await box.json(['recheck', first.runId], heedingModes());

  expect(second).toMatchObject({ exit: 0, recheckOf: first.runId });
  expect(contentsOf(box.contracts)).toEqual(before);
  expect((await box.cli(['verify-hash'])).code).toBe(0);
});

test('a run whose contract folder was deleted while it was queued goes by its frozen copy, and can be retried', async () => {
  const box = sandbox();
  box.worker(`${WAITS} if (attempt === 2) { ${FIX} } answer();`);
  await box.dispatch({ task: 'ahead' });
  const runId = await box.dispatch();

  fs.rmSync(box.contracts, { recursive: true });
  box.signal('go');

  expect(codesOf((await box.json(['await', runId])).warnings)).toContain('SEALED_IN_HOME');
  expect(box.has(box.contracts)).toBe(false);
  expect(await box.json(['retry', runId, '--wait'])).toMatchObject({ exit: 0, attempt: 2 });
});

test.each([
  ['implementation', `${FIX} ${WAITS} answer();`, {}],
  ['research', `${WAITS} report();`, { task_type: 'research' }],
  ['the baseline', FIX_AND_ANSWER, { verify: [WAITING_CHECK] }],
  ['a check', FIX_AND_ANSWER, { verify: [afterFix(WAITING_CHECK)] }],
])(
  'a workspace deleted during %s fails that run and the one behind it, and is not made anew',
  async (_, work, keys) => {
    const box = sandbox();
    const outside = { cwd: box.root };
    box.worker(work);
    const running = await box.dispatch(keys);
    await box.signalled('paused');
    const queued = await box.dispatch({ task: 'behind' });

    fs.rmSync(box.repo, { recursive: true });
    box.signal('go');

    const result = await box.json(['await', running], outside);
    expect(result.deliverable).toBe(false);
    expect((await box.cli(['verify-hash', running], outside)).code).toBe(0);
    expect(await box.json(['await', queued], outside)).toMatchObject({
      exit: 4,
      attemptCounted: false,
      workerError: { message: expect.stringContaining(`The workspace ${box.repo} is gone`) },
    });
    expect(box.has(box.repo)).toBe(false);
  },
);

test('a command typed in a folder that has been deleted says so', async () => {
  const box = sandbox();
  const through = ['sh', '-c', 'rm -rf "$PWD"; exec "$@"', 'sh'];

  const { error } = await box.json(['status'], { through });

  expect(error).toMatchObject({ code: 'FOLDER_GONE', hint: expect.stringContaining('cd') });
});

test("undo brings the user's uncommitted work back into a workspace that was deleted mid-run", async () => {
  const box = sandbox();
  box.write('notes.txt', 'My own.');
  box.worker('fs.rmSync(process.cwd(), { recursive: true }); answer();');
  const { runId } = await box.run({ workspace: box.repo }, [], { cwd: box.root });

  const undone = await box.json(['undo', runId], { cwd: box.root });

  expect(undone).toMatchObject({ restored: ['notes.txt'], lost: expect.arrayContaining(['README.md']) });
  expect(box.read('notes.txt')).toBe('My own.');
});
