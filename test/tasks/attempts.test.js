import { describe, expect, test } from 'vitest';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { exhausted, KEEPS_FAILING, refusedWith } from '../support/tasks.js';

test('the fourth implementation is refused before it starts, whatever its dispatch id or the configuration says by then', async () => {
  const { box, results } = await exhausted({ maxAttempts: 3 });
  box.configure({ maxAttempts: 10 });

  expect(results.map(({ attempt, next }) => [attempt, next.action])).toEqual([
    [1, 'retry'],
    [2, 'retry'],
    [3, 'takeover'],
  ]);
  expect(await box.run()).toMatchObject(refusedWith('TAKEOVER_REQUIRED'));
  expect(await box.json(['retry', results[2].runId])).toMatchObject(refusedWith('TAKEOVER_REQUIRED'));
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({
    state: 'takeover',
    counts: { implementation: 3 },
    history: { length: 3 },
  });
});

test('racing dispatches cannot overshoot the cap', async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);

  const outcomes = await Promise.all(Array.from({ length: 8 }, () => box.run()));

  expect(outcomes.flatMap(({ attempt }) => attempt ?? []).sort()).toEqual([1, 2, 3]);
  expect(outcomes.flatMap(({ error }) => error?.code ?? [])).toEqual(Array(5).fill('TAKEOVER_REQUIRED'));
});

test('each type has its own count, which a deliverable review clears', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  box.worker(
    `if (taskType === 'implementation') { ${FIX_AND_ANSWER} } else report({ status: prompt().includes('Give up') ? 'failed' : 'done' });`,
  );
  const [good, bad] = [{ task_type: 'review' }, { task_type: 'review', body: '# Give up\n' }];

  const attempts = [];
  for (const contract of [bad, good, bad, bad]) attempts.push((await box.run(contract)).attempt);

  expect(attempts).toEqual([1, 2, 1, 2]);
  expect(await box.run(good)).toMatchObject(refusedWith('ATTEMPTS_EXHAUSTED'));
  expect(await box.run()).toMatchObject({ status: 'SUCCESS', attempt: 1 });
});

describe('while a task is exhausted', () => {
  const body =
    '# Fix the sum\nThe function subtracts its second argument, where callers expect the total of both numbers.\n';

  test('its id in another phase, or its text under a new id, is a forgery', async () => {
    const { box } = await exhausted({ body });

    expect(await box.run({ name: 'other__sum__d1', body: '# Something else\n', scope: ['docs'] })).toMatchObject(
      refusedWith('TASK_FORGED'),
    );
    expect(await box.run({ task: 'sum-again', body: `${body}Please hurry.\n`, scope: ['src/sum.js'] })).toMatchObject(
      refusedWith('TASK_FORGED'),
    );
  });

  test('a different job with the same scope and checks is allowed, as is the same text elsewhere', async () => {
    const { box } = await exhausted({ body });

    expect(
      await box.run({ task: 'product', body: '# Add a product\nExport a function that multiplies two numbers.\n' }),
    ).toHaveProperty('runId');
    expect(await box.run({ task: 'twin', body, scope: ['lib/**'] })).toHaveProperty('runId');
  });

  test("the template's text makes no two contracts alike", async () => {
    const box = sandbox({ config: { maxAttempts: 1 } });
    box.worker(KEEPS_FAILING);
    const runNew = async (title, ...flags) =>
      box.run((await box.json(['new', title, '--scope', 'src', '--verify', 'false', ...flags])).contract);
    await runNew('修复加法函数的符号错误');

    expect(await runNew('修复加法函数的符号错误', '--task', 'again')).toMatchObject(refusedWith('TASK_FORGED'));
    expect(await runNew('添加乘法函数')).toHaveProperty('runId');
  });

  test('a person can reopen it, on the record', async () => {
    const { box } = await exhausted();

    expect((await box.json(['task', 'reopen', 'sum'])).exit).toBe(2);
    expect(
      await box.json(['task', 'reopen', 'core/sum', '--reason', 'The fixture was wrong.', '--by', 'Ada']),
    ).toMatchObject({
      state: 'open',
      cycle: 2,
      decisions: [{ kind: 'reopened', by: 'Ada', note: 'The fixture was wrong.' }],
    });
    expect(await box.run(`${box.contracts}/core__sum__d1.pending.md`)).toMatchObject({ cycle: 2, attempt: 1 });
  });

  test('a person can close it, which ends it and lets the job be filed anew', async () => {
    const { box } = await exhausted({ body });

    expect((await box.json(['task', 'close', 'sum'])).state).toBe('closed');
    expect(await box.run({ task_type: 'validation' })).toMatchObject(refusedWith('TASK_CLOSED'));
    expect(await box.run({ name: 'other__sum__d1', body })).toHaveProperty('runId');
    expect((await box.json(['task', 'list'])).tasks.map(({ state }) => state)).toEqual(['closed', 'takeover']);
    expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ exit: 2, error: { code: 'TASK_AMBIGUOUS' } });
  });
});
