import fs from 'node:fs';
import { expect, test } from 'vitest';
import { takeoverView } from '../../src/cli/views/takeover.ts';
import { codesOf, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';
import { exhausted, GOOD_SUM, KEEPS_FAILING, refusedWith } from '../support/tasks.js';

const CHECK = ['takeover', 'sum', '--check', '--by', 'Ada'];

test('a person is told what to do, may fail as often as they like, and ends with proved work in their name', async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker("signal('called'); write('src/sum.js', 'export const sum = () => 1;'); answer({ status: 'failed' });");
  await box.run();
  fs.rmSync(`${box.signals}/called`);

  const [, inPipe] = (await box.cli(['takeover', 'sum'])).stdout.split('## If you are a person');
  const onTerminal = takeoverView(await box.json(['takeover', 'sum']));
  for (const shown of [inPipe, onTerminal]) {
    expect(shown).toContain(`in ${box.repo}`);
    expect(shown).toMatch(/agentctl takeover core\/sum --check.*\n.*agentctl continue core\/sum "<note>"/);
    expect(shown).not.toContain('no test file');
  }

  for (let tries = 0; tries < 3; tries++) {
    expect(await box.json(CHECK)).toMatchObject({
      exit: 1,
      workerError: { code: 'CHECK_FAILED' },
      attemptCounted: false,
      next: { command: 'agentctl takeover core/sum --check' },
    });
  }

  box.write('src/sum.js', GOOD_SUM);
  const { runId, ...result } = await box.json(CHECK);
  expect(result).toMatchObject({
    exit: 0,
    editedBy: 'Ada',
    proof: { verdict: 'proved' },
    next: { command: `agentctl accept ${runId}` },
  });

  // The checks that `accept` repeats must not bring back the worker's giving up.
  box.write('README.md', 'Something else.');
  const accepted = await box.json(['accept', runId]);
  expect(accepted).toMatchObject({ exit: 0, checkedAgain: { passed: true }, files: [{ path: 'src/sum.js' }] });
  expect(accepted.report).toContain('Ada edited `src/sum.js` by hand.');
  expect(fs.existsSync(`${box.signals}/called`)).toBe(false);
});

test("in a worktree, a person's edits beyond the scope are held for a note, and then delivered", async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);
  await box.run({ worktree: true });
  const { path: folder } = await box.json(['path', 'sum']);
  box.write(`${folder}/src/sum.js`, "export { sum } from '../lib/add.js';\n");
  box.write(`${folder}/lib/add.js`, GOOD_SUM);

  const first = await box.json(CHECK);
  expect(first).toMatchObject({
    exit: 0,
    proof: { verdict: 'held' },
    next: { command: expect.stringContaining('--note') },
  });

  const { runId, warnings } = await box.json(['recheck', first.runId]);
  expect(warnings).toEqual([{ code: 'BEYOND_SCOPE', message: expect.stringMatching(/: lib\/add\.js\.$/) }]);
  expect(await box.json(['accept', runId])).toMatchObject(refusedWith('BEYOND_SCOPE'));
  expect((await box.json(['accept', runId, '--note', 'It belongs there.'])).exit).toBe(0);
  expect(box.read('lib/add.js')).toBe(GOOD_SUM);
});

test('a test that a person has emptied proves nothing', async () => {
  const { box } = await exhausted({ scope: ['src/**', 'test/**'] });
  box.write('test/sum.test.js', '');

  const { runId, proof } = await box.json(CHECK);

  expect(proof.verdict).not.toBe('proved');
  expect((await box.json(['accept', runId])).exit).toBe(3);
});

test("a person gets a halted task to acceptance, and allows a worker's violation, while the lead's cap stands", async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker("write('stray.txt', ''); answer();");
  await box.run();
  const validation = { task_type: 'validation', worker: 'none' };
  for (let tries = 0; tries < 3; tries++) await box.run(validation);
  const halted = await box.json(['takeover', 'sum']);
  expect(halted.error).toMatchObject({ code: 'TASK_HALTED', hint: expect.stringContaining('--check') });

  box.write('src/sum.js', GOOD_SUM);
  const { runId, ...result } = await box.json([...CHECK, '--allow', 'stray.txt', '--reason', 'It is wanted.']);

  expect(result).toMatchObject({ exit: 0, allowances: [{ path: 'stray.txt', by: 'Ada' }] });
  expect(await box.run(validation)).toMatchObject(refusedWith('ATTEMPTS_EXHAUSTED'));
  box.write('src/sum.js', SUM_FILES['src/sum.js']);
  expect(await box.json(['recheck', runId])).toMatchObject(refusedWith('TAKEOVER_REQUIRED'));
  box.write('src/sum.js', GOOD_SUM);
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0, state: 'accepted' });
});

test('work without checks needs --verify, which later checks keep', async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);
  await box.run({ verify: [] });

  expect(await box.json(CHECK)).toMatchObject(refusedWith('CHECK_EVIDENCE_MISSING'));
  expect((await box.json([...CHECK, '--verify', SUM_CHECK])).exit).toBe(1);
  box.write('src/sum.js', GOOD_SUM);
  const result = await box.json(CHECK);

  expect(result).toMatchObject({ exit: 0, commands: [{ command: SUM_CHECK }], proof: { verdict: 'proved' } });
  expect(codesOf(result.warnings)).toEqual([]);
});
