import { expect, test } from 'vitest';
import { FIX, FIX_AND_ANSWER, SUM_CHECK, sandbox, until } from '../support/sandbox.js';

async function atWork() {
  const box = sandbox();
  box.worker(`signal('working'); await waitFor('go'); ${FIX_AND_ANSWER}`);
  const runId = await box.dispatch();
  await box.signalled('working');
  return { box, runId };
}

test('a wait that ends first exits 5, and can be repeated', async () => {
  const { box, runId } = await atWork();

  expect(await box.json(['await', runId, '--wait-seconds', '0'])).toMatchObject({ exit: 5, runId, status: 'RUNNING' });
  expect(await box.json(['status', runId])).toMatchObject({ exit: 0, stage: 'working', runnerPid: expect.any(Number) });
  expect(await box.json(['logs', runId])).toMatchObject({ exit: 5, error: { code: 'RUN_NOT_FINISHED' } });

  box.signal('go');
  expect((await box.json(['await', runId])).exit).toBe(0);
});

test('watch shows a live feed, and leaving it does not cancel the run', async () => {
  const { box, runId } = await atWork();
  const leaving = box.start(['watch', runId]);
  const staying = box.start(['watch', runId]);
  await until(() => leaving.output.stdout.includes('Started the worker'));

  leaving.child.kill('SIGINT');
  expect((await leaving.ended).code).toBe(5);
  box.signal('go');

  expect(await staying.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Checking: node test.*SUCCESS/s),
  });
});

test('a person gets the verdict on one screen, and nothing from the worker reaches the terminal as an escape', async () => {
  const box = sandbox();
  box.worker(`
    print({ event: 'usage', input: 1200, output: 34 });
    write('src/\\x1b[2Jname.js', '');
    answer({ summary: '\\x1b]0;title\\x07All \\x9b2Jgreen.', commands: [{ command: '${SUM_CHECK}', exitCode: 0 }] });`);
  const runId = await box.dispatch();

  const { code, stdout } = await box.cli(['await', runId]);

  expect(code).toBe(1);
  expect(stdout).toMatch(
    /FAILED · CHECK_FAILED +Fix the sum.*Reason.*Changed +src\/name\.js.*Checks.*False claims.*Tokens +1,234.*Next +agentctl/s,
  );
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  for (const output of [stdout, (await box.cli(['await', runId, '--json'])).stdout]) {
    expect(output).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test('logs gives a bounded slice, marked as untrusted, and needs --force for a success', async () => {
  const box = sandbox();
  box.worker(`for (let line = 2; line <= 5000; line++) console.log('\\x1b[31mline ' + line); ${FIX_AND_ANSWER}`);
  // The check runs only after the worker, so that the worker's lines have their own numbers in the log.
  const { runId } = await box.run({ verify: [{ command: SUM_CHECK, once: true }] });
  const slice = (...args) => box.json(['logs', runId, '--force', ...args]);

  expect(await box.json(['logs', runId])).toMatchObject({
    exit: 3,
    error: { hint: expect.stringContaining('--force') },
  });
  expect((await slice()).lines).toHaveLength(50);
  expect((await slice('--tail', '1')).lines).toMatchObject([{ text: '[agentctl] The check passed' }]);
  expect((await slice('--lines', '7:8')).lines.map(({ text }) => text)).toEqual(['line 7', 'line 8']);
  expect((await slice('--grep', 'LINE 4999|line 4998')).lines.map(({ number }) => number)).toEqual([4998, 4999]);
  expect(await slice('--lines', '1:5000')).toMatchObject({ truncated: true, lines: { length: 400 } });
  expect((await box.cli(['logs', runId, '--force'])).stdout).toMatch(
    /^--- untrusted output.*end of untrusted output ---\n$/s,
  );
});

test('diff prints the sealed patch byte for byte', async () => {
  const box = sandbox();
  box.worker(`${FIX} write('src/crlf.txt', 'a\\r\\n'); answer();`);
  const result = await box.run();

  expect((await box.cli(['diff', result.runId])).stdout).toBe(box.read(result.patchArtifact));
  expect(await box.json(['diff', result.runId])).toMatchObject({
    modifiedFiles: result.modifiedFiles,
    patch: expect.stringContaining('a + b'),
  });
});

test("status lists only this project's runs, newest first, from any of its folders and worktrees", async () => {
  const [box, other] = [sandbox(), sandbox()];
  const validation = { task_type: 'validation', worker: 'none' };
  await box.run({ ...validation, task: 'first' });
  await box.run({ ...validation, task: 'elsewhere' }, ['--workspace', other.repo]);
  await box.run({ ...validation, task: 'second' });
  box.git('worktree', 'add', '--quiet', '../linked');

  for (const folder of ['src', '../linked']) {
    expect((await box.json(['status', '-C', folder])).runs.map((run) => run.taskId)).toEqual(['second', 'first']);
  }
  expect((await box.cli(['status', '--limit', '1'])).stdout).toMatch(
    /^RUN.*\n.*FAILED CHECK_FAILED.*core\/second \(Fix the sum\)\n$/,
  );
});
