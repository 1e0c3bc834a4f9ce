import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';
import { SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';
import { exhausted, GOOD_SUM, KEEPS_FAILING, refusedWith } from '../support/tasks.js';

const VALIDATION = { task_type: 'validation', worker: 'none' };

test('the brief has the first scope, each attempt, the diff and the rules, and its drafts lead to an acceptance', async () => {
  const { box } = await exhausted({ maxAttempts: 2, out_of_scope: ['src/keys.js'] });

  const { stdout } = await box.cli(['takeover', 'sum']);
  const { drafts } = await box.json(['takeover', 'sum']);

  expect(stdout).toMatch(
    /src\/\*\*.*src\/keys\.js.*implementation 1.*CHECK_FAILED.*Try 1.*implementation 2.*-export const sum = \(a, b\) => a - b;\n\+export const sum = \(\) => 2;.*no test file/s,
  );
  expect(drafts.map((file) => parseContract(box.read(file), file))).toMatchObject([
    { taskType: 'testing', checks: [{ command: SUM_CHECK }] },
    { taskType: 'validation', checks: [{ command: SUM_CHECK }] },
  ]);

  box.write('src/sum.js', GOOD_SUM);
  expect(await box.run(drafts[0])).toMatchObject({ status: 'SUCCESS', attempt: 1 });
  const validated = await box.run(drafts[1]);

  expect(validated).toMatchObject({
    attempt: 2,
    taskModifiedFiles: ['src/sum.js'],
    next: { command: `agentctl accept ${validated.runId}` },
  });
  expect(await box.json(['accept', validated.runId])).toMatchObject({
    exit: 0,
    state: 'accepted',
    files: [{ path: 'src/sum.js' }],
  });
});

test('there is no takeover before the attempts are spent', async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);
  await box.run();

  expect(await box.json(['takeover', 'sum'])).toMatchObject(refusedWith('TAKEOVER_NOT_DUE'));
});

test("the lead's edits to a test, or outside the first scope, are refused by name and cost nothing", async () => {
  const { box } = await exhausted({ scope: ['src/**', 'test/**'] });
  for (const file of ['src/sum.js', 'test/sum.test.js', 'README.md']) box.write(file, '');
  // Neither a review in between nor a wider scope launders them.
  await box.run({ task_type: 'review' });

  const refused = await box.run({ ...VALIDATION, scope: ['**'] });

  expect(refused).toMatchObject(refusedWith('TAKEOVER_VIOLATION'));
  expect(refused.error.message).toMatch(/: README\.md \(outside-scope\), test\/sum\.test\.js \(test-in-takeover\)\.$/);

  for (const file of ['test/sum.test.js', 'README.md']) box.write(file, SUM_FILES[file]);
  box.write('src/sum.js', GOOD_SUM);
  expect(await box.run(VALIDATION)).toMatchObject({ status: 'SUCCESS', attempt: 1, attemptCounted: true });
});

test("what other runs changed, and the lead's paperwork, are left out", async () => {
  const { box } = await exhausted();
  box.worker("write('README.md', 'By another task.'); answer();", 'other');
  await box.run({
    task: 'docs',
    worker: 'other',
    body: '# Write the docs\n',
    scope: ['README.md'],
    verify: ['touch report.txt'],
  });
  box.write('agentctl.config.json', '{}');
  box.write('src/sum.js', GOOD_SUM);

  expect((await box.run({ ...VALIDATION, folder: box.path('tasks') })).status).toBe('SUCCESS');
});

test('a forbidden edit made while the run waits in the queue fails it', async () => {
  const { box } = await exhausted();
  box.worker("signal('reading'); await waitFor('go'); report();", 'other');
  await box.dispatch({ task: 'ahead', task_type: 'research', worker: 'other' });
  await box.signalled('reading');
  const runId = await box.dispatch(VALIDATION);

  box.write('test/sum.test.js', '');
  box.signal('go');

  expect(await box.json(['await', runId])).toMatchObject({
    workerError: { code: 'SCOPE_VIOLATION' },
    violations: [{ path: 'test/sum.test.js' }],
  });
});

test("the lead may take back a worker's violation by hand", async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker("write('stray.txt', ''); answer();");
  await box.run();

  fs.rmSync(box.path('stray.txt'));
  box.write('src/sum.js', GOOD_SUM);

  expect((await box.run(VALIDATION)).status).toBe('SUCCESS');
});

test('testing and validation share three runs, after which the task is halted', async () => {
  const { box, results } = await exhausted();

  const tries = [await box.run({ task_type: 'testing' }), await box.run(VALIDATION), await box.run(VALIDATION)];

  expect(tries.map(({ next }) => next.action)).toEqual(['takeover', 'takeover', 'halt']);
  const task = await box.json(['task', 'show', 'sum']);
  expect(task).toMatchObject({ state: 'halted', counts: { implementation: 1, takeover: 3 } });
  expect(task.blockers.join(' ')).toContain('exited with 1');

  for (const contract of [{}, VALIDATION, { task_type: 'review' }])
    expect(await box.run(contract)).toMatchObject(refusedWith('TASK_HALTED'));
  expect(await box.json(['recheck', results[0].runId])).toMatchObject(refusedWith('TASK_HALTED'));
});

test("a recheck is no way around the takeover's budget", async () => {
  const { box, results } = await exhausted();
  box.write('src/sum.js', GOOD_SUM);

  expect(await box.json(['recheck', results[0].runId])).toMatchObject(refusedWith('TAKEOVER_REQUIRED'));
});

test.each([
  ['add a test anywhere', 'test/new.test.js', 0],
  ['rewrite one outside the first scope only with a note', 'test/sum.test.js', 3],
])('the drafted testing contract may %s', async (_, file, exit) => {
  const { box } = await exhausted();
  box.write('src/sum.js', GOOD_SUM);
  box.worker(`fs.appendFileSync('${file}', '// More.'); answer();`);

  const { runId, status } = await box.run((await box.json(['takeover', 'sum'])).drafts[0]);

  expect(status).toBe('SUCCESS');
  expect((await box.json(['accept', runId])).exit).toBe(exit);
});
