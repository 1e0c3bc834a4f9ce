import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, FIX_AND_ANSWER, ROOT, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';
import { exhausted, GOOD_SUM } from '../support/tasks.js';

const FILE = '.ai-session/state.json';
const LISTS = ['decisions', 'changed', 'verified', 'open', 'risks'];

/** A process that takes the state's lock as the command does, and never lets go. */
async function holdLock(box) {
  const outfile = path.join(box.root, 'holder.mjs');
  const contents = `
    import fs from 'node:fs';
    import { withStateLock } from './src/lead/state-lock.ts';
    withStateLock(process.cwd(), () => {
      fs.writeSync(1, 'held');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    });`;
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'node', format: 'esm', outfile });

  const env = { ...box.env, NODE_PATH: path.join(ROOT, 'node_modules') };
  const holder = spawn(process.execPath, [outfile], { cwd: box.repo, env });
  onTestFinished(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  return holder;
}

test('updates from different homes wait for the lock, outlive its killed holder, and lose nothing', async () => {
  const box = sandbox();
  await box.cli(['state', '--goal', 'g']);
  const before = box.read(FILE);
  const holder = await holdLock(box);

  const updates = LISTS.map((list) =>
    box.cli(['state', `--${list}`, list], { env: { AGENTCTL_HOME: path.join(box.root, list) } }),
  );
  // Readers need no lock. Two in a row give the updates time to reach it.
  for (let reads = 0; reads < 2; reads++) expect(await box.json(['state'])).toMatchObject({ goal: 'g' });
  expect(box.read(FILE)).toBe(before);
  holder.kill('SIGKILL');

  expect((await Promise.all(updates)).map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect(JSON.parse(box.read(FILE))).toMatchObject(Object.fromEntries(LISTS.map((list) => [list, [list]])));
});

test('a lead that cannot open the ledger still saves its state', async () => {
  const box = sandbox();
  fs.mkdirSync(path.join(box.home, 'ledger.sqlite'), { recursive: true });

  expect(await box.json(['status'])).toMatchObject({ exit: 4 });
  expect(await box.json(['state', '--goal', 'g'])).toMatchObject({ exit: 0, goal: 'g' });
});

test('a worker or a check can read the state but not write it', async () => {
  const box = sandbox();
  await box.cli(['state', '--goal', 'g']);
  const before = box.read(FILE);
  box.worker(`
    const { spawnSync } = await import('node:child_process');
    const exitOf = (...args) => spawnSync(process.execPath, [${JSON.stringify(BIN)}, 'state', ...args]).status;
    signal('exits', [exitOf(), exitOf('--open', 'x')]);
    ${FIX_AND_ANSWER}`);

  const { commands } = await box.run({ verify: [`node "${BIN}" state --reset --goal mine`] });

  expect(await box.signalled('exits')).toBe('0,3');
  expect(commands).toMatchObject([{ exitCode: 3, outputTail: expect.stringContaining('NESTED_DISPATCH') }]);
  expect(box.read(FILE)).toBe(before);
});

test.each([
  ['a new state', {}],
  ['a state outside git', { git: false }],
  ['a tracked state', { files: { ...SUM_FILES, [FILE]: '{"goal": "g"}' } }],
])('updating %s during a run or after it does not touch the verdict', async (_, options) => {
  const box = sandbox(options);
  box.worker(`signal('working'); await waitFor('saved'); ${FIX_AND_ANSWER}`);
  const contract = box.contract();
  const runId = await box.dispatch(contract);

  await box.signalled('working');
  expect(await box.json(['state', '--goal', 'g', '--open', 'wait'])).toMatchObject({ exit: 0 });
  box.signal('saved');

  expect(await box.json(['await', runId])).toMatchObject({ exit: 0, modifiedFiles: ['src/sum.js'], warnings: [] });
  await box.cli(['state', '--verified', SUM_CHECK]);
  expect(await box.run(contract)).toMatchObject({ exit: 0, runId });
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0 });
});

test('a review neither sees the state nor fails when it changes', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [FILE]: '{"goal": "g"}' } });
  box.worker(`signal('sees', fs.existsSync('${FILE}')); await waitFor('saved'); report();`);
  const runId = await box.dispatch({ task_type: 'review' });

  expect(await box.signalled('sees')).toBe('false');
  await box.cli(['state', '--open', 'wait']);
  box.signal('saved');

  expect(await box.json(['await', runId])).toMatchObject({ exit: 0, status: 'SUCCESS' });
});

test('saving the state is no edit in a takeover', async () => {
  const { box } = await exhausted();
  await box.cli(['state', '--goal', 'g']);
  box.write('src/sum.js', GOOD_SUM);

  expect(await box.run({ task_type: 'validation', worker: 'none' })).toMatchObject({
    exit: 0,
    taskModifiedFiles: ['src/sum.js'],
  });
});

test("a worker's other files in the state's folder are still judged", async () => {
  const box = sandbox();
  box.worker(`write('.ai-session/extra.js', ''); ${FIX_AND_ANSWER}`);

  expect(await box.run()).toMatchObject({ violations: [{ path: '.ai-session/extra.js' }] });
});
