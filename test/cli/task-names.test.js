import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { FIX, FIX_AND_ANSWER, sandbox, until } from '../support/sandbox.js';

const lines = (text) => text.trim().split('\n').map(JSON.parse);
const HOLD = "signal('started'); await waitFor('go');";

test("a task's name stands for its latest run, or for its work where a review came last", async () => {
  const box = sandbox();
  const task = 'café';
  box.worker("write('src/note.txt', 'one\\ntwo\\n'); write('src/logo.bin', '\\0\\0'); answer({});");
  const first = await box.run({ task });
  box.worker(FIX_AND_ANSWER);
  const work = await box.run({ task });
  box.worker('report({});');
  const review = await box.run({ task, task_type: 'review' });

  expect(await box.json(['status', 'CORE/CAFE\u0301'])).toMatchObject({ runId: review.runId });
  expect(await box.json(['task', 'show', first.runId])).toMatchObject({ taskId: task });
  expect((await box.json(['logs', 'cafx'])).error).toMatchObject({
    code: 'RUN_NOT_FOUND',
    hint: expect.stringContaining('Did you mean core/café?'),
  });

  expect((await box.cli(['diff', task])).stdout).toMatch(/\+two.*\+export const sum/s);
  expect((await box.cli(['diff', task, '--stat'])).stdout).toBe(
    [
      ' src/logo.bin | Bin',
      ' src/note.txt |   2 ++',
      ' src/sum.js   |   2 +-',
      ' 3 files changed, 3 insertions(+), 1 deletion(-)\n',
    ].join('\n'),
  );
  expect((await box.json(['diff', first.runId, '--stat'])).stat).toEqual([
    { path: 'src/logo.bin', added: 0, removed: 0, isBinary: true },
    { path: 'src/note.txt', added: 2, removed: 0, isBinary: false },
  ]);

  const lead = await connect(box);
  expect((await lead.call('read_diff', { runId: task, workspace: box.repo })).modifiedFiles).toHaveLength(3);

  const undone = await box.json(['undo', task, '--dry-run']);
  expect(undone).toMatchObject({ runId: work.runId, restored: ['src/sum.js'] });
  expect(undone.warnings).toEqual([{ code: 'EARLIER_RUNS_KEPT', message: expect.stringContaining(first.runId) }]);
  expect(box.read((await box.json(['retry', task])).contract)).toContain('task_type: implementation');
  expect(await box.json(['accept', task])).toMatchObject({ runId: work.runId, state: 'accepted' });
});

test("a name that also begins another task's run is refused, and several names are all looked up first", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const done = await box.run();
  const task = done.runId.slice(0, 6);
  box.worker(HOLD);
  const live = await box.dispatch({ task });
  await box.signalled('started');
  const queued = await box.dispatch({ task: 'later' });

  expect(await box.json(['undo', task])).toMatchObject({ exit: 2, error: { code: 'RUN_AMBIGUOUS' } });
  expect(await box.json(['cancel', live, 'no-such-task'])).toMatchObject({ exit: 2, error: { code: 'RUN_NOT_FOUND' } });

  const waited = await box.cli(['await', 'sum', `core/${task}`, '--wait-seconds', '0', '--json']);
  expect(lines(waited.stdout)).toMatchObject([{ status: 'SUCCESS' }, { runId: live, stage: 'working' }]);
  expect(waited.code).toBe(5);

  expect(lines((await box.cli(['cancel', live, 'later', '--json'])).stdout)).toMatchObject([
    { runId: live, errorCode: 'CANCELLED' },
    { runId: queued, errorCode: 'CANCELLED' },
  ]);

  fs.appendFileSync(done.resultArtifact, ' ');
  const damaged = await box.cli(['await', 'sum', live, '--json']);
  expect(lines(damaged.stdout)).toMatchObject([{ error: {} }, { runId: live }]);
  expect(damaged.code).toBe(6);
});

test('await follows a task through its attempts, and fails if the solve fell short after a run that succeeded', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  box.worker(`if (attempt === 2) { ${FIX} } else { ${HOLD} write('src/sum.js', '// *'); } answer({});`);
  box.worker("report({ findings: [{ severity: 'high', message: 'It overflows.' }] });", 'critic');
  const solving = box.start(['solve', box.contract(), '--reviewer', 'critic']);
  await box.signalled('started');

  const watching = box.start(['watch', 'sum', '--json']);
  await until(() => watching.output.stderr.includes('Watching run'));
  box.signal('go');

  const [solved, watched] = await Promise.all([solving.ended, watching.ended]);
  expect(JSON.parse(watched.stdout)).toMatchObject({ taskType: 'review', status: 'SUCCESS' });
  expect([solved.code, watched.code]).toEqual([3, 3]);
  expect(await box.cli(['await', 'sum'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('TAKEOVER_REQUIRED'),
  });
});

test('cancel stops a solve that has no live run, because it waits out a usage limit', async () => {
  const box = sandbox();
  box.worker(`
    print({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: Math.ceil(Date.now() / 1000) + 600 } });
    print({ type: 'result', is_error: true, result: 'Claude AI usage limit reached' });
    process.exit(1);`);
  box.configure({ workers: { script: { kind: 'claude', command: [process.execPath, box.workerScript()] } } });
  const solving = box.start(['solve', box.contract()]);
  await until(() => solving.output.stderr.includes('Trying again in'));

  expect(await box.cli(['await', 'sum', '--wait-seconds', '0'])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('agentctl await core/sum'),
  });
  expect((await box.cli(['cancel', 'sum'])).stderr).toContain('no further attempt');
  expect(await solving.ended).toMatchObject({ code: 4, stderr: expect.stringContaining('CANCELLED') });
  expect((await box.json(['status'])).runs).toHaveLength(1);
});

test("await takes a race's name before it has a winner, and shows the winner alone", async () => {
  const box = sandbox();
  box.worker(`${HOLD} ${FIX_AND_ANSWER}`, 'quick');
  box.worker("await waitFor('never');", 'slow');
  const racing = box.start(['run', 'Sum', '--race', 'quick,slow', '--verify', 'node test/sum.test.js']);
  await box.signalled('started');

  const early = await box.cli(['await', 'Sum', '--json', '--wait-seconds', '0']);
  expect([early.code, lines(early.stdout).length]).toEqual([5, 2]);

  const waiting = box.json(['await', 'sum']);
  box.signal('go');
  expect(await waiting).toMatchObject({ exit: 0, workerType: 'quick' });
  expect((await racing.ended).code).toBe(0);
});
