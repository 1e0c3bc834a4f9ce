import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { FIX, isAlive } from '../support/sandbox.js';
import { AGENTS, standIn } from './stand-ins.js';

describe.each(AGENTS)('%s', (kind) => {
  test('that never exits after its final event is stopped, and judged as usual', async () => {
    const box = standIn(kind, `signal('pid', process.pid); begin(); ${FIX} finish(FIXED); await hang();`);

    expect(await box.run()).toMatchObject({ status: 'SUCCESS', exitCode: null, exit: 0 });
    expect(isAlive(await box.signalled('pid'))).toBe(false);
  });

  test('is judged by its final message, not by a progress note in the shape of an answer', async () => {
    const opening = `begin(); ${FIX} say(FIXED); use('npm test');`;
    const overruled = await standIn(kind, `${opening} finish({ ...FIXED, status: 'failed' });`).run();
    const unanswered = await standIn(kind, `${opening} finish();`).run();

    expect(overruled.workerError.code).toBe('WORKER_FAILED');
    expect(unanswered.workerError).toEqual({ code: 'SCHEMA_MISMATCH', message: 'The worker gave no answer.' });
  });

  test('succeeds despite unknown events, noise, and an answer that quotes a usage limit', async () => {
    const quote = "You've hit your usage limit. 429 Too Many Requests";
    const box = standIn(
      kind,
      `const quote = ${JSON.stringify(quote)};
       begin(); print({ type: 'novel', event: 'novel' }); print(null); console.log('{ broken');
       use('echo ' + quote); console.error(quote); say(quote); use('true');
       ${FIX} finish({ ...FIXED, summary: quote });`,
    );

    expect(await box.run()).toMatchObject({ status: 'SUCCESS', summary: quote });
  });
});

test('codex is judged as usual when its turn completes after reconnects', async () => {
  const box = standIn(
    'codex',
    `begin(); for (let n = 1; n <= 5; n++) print({ type: 'error', message: 'Reconnecting... ' + n + '/5 (status 503)' });
     ${FIX} finish(FIXED);`,
  );

  expect(await box.run()).toMatchObject({ status: 'SUCCESS', warnings: [] });
});

test('an agent that finishes just before the deadline and then stays has not timed out', async () => {
  const box = standIn(
    'codex',
    `begin(); ${FIX} setTimeout(() => finish(FIXED), 3500 - performance.now()); await hang();`,
  );

  expect(await box.run({ timeout_seconds: 6 })).toMatchObject({ status: 'SUCCESS' });
});

test('a worker that goes silent is IDLE with its last event shown, and a slow one that prints lives', async () => {
  const silent = standIn('codex', `begin(); use('sudo make install'); await hang();`, { idleSeconds: 3 });
  const slow = standIn(
    'codex',
    `begin(); for (let n = 0; n < 25; n++) { use('make'); await new Promise((done) => setTimeout(done, 200)); }
     ${FIX} finish(FIXED);`,
    { idleSeconds: 3 },
  );

  expect(await Promise.all([silent.run(), slow.run()])).toMatchObject([
    { status: 'TIMEOUT', exit: 124, workerError: { code: 'IDLE', message: expect.stringContaining('sudo make') } },
    { status: 'SUCCESS' },
  ]);
});

test('time in which the machine sleeps counts toward neither the deadline nor the idle limit', async () => {
  const box = standIn('codex', `begin(); signal('pid', process.pid); await waitFor('awake'); ${FIX} finish(FIXED);`, {
    idleSeconds: 5,
  });
  const runId = await box.dispatch({ timeout_seconds: 6 });
  const pids = [Number(await box.signalled('pid')), (await box.json(['status', runId])).runnerPid];

  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  await sleep(7000);
  for (const pid of pids) process.kill(pid, 'SIGCONT');
  // The runner must look at its clock while the worker is still silent.
  await sleep(500);
  box.signal('awake');

  expect(await box.json(['await', runId])).toMatchObject({ status: 'SUCCESS' });
});

test("a lead agent's variables do not reach a worker that would refuse to start with them", async () => {
  const box = standIn(
    'claude',
    `if (process.env.CLAUDECODE || !process.env.KEPT) { console.error('Nested session'); process.exit(1); }
     begin(); ${FIX} finish(FIXED);`,
  );

  expect(await box.run({}, [], { env: { CLAUDECODE: '1', KEPT: '1' } })).toMatchObject({ status: 'SUCCESS' });
});

test.each([
  ['is cut off in a step', `use('make'); process.exit(1);`],
  ['has used a subagent', `use('look', 'task'); finish(FIXED);`],
])("opencode's usage is unknown, not too low, when it %s", async (_, rest) => {
  const result = await standIn('opencode', `begin(); ${rest}`).run();

  expect(result).toMatchObject({ sessionId: 's1', tokenUsage: { total: null } });
});

test('opencode adds up its steps, and a model without a price has no cost', async () => {
  const { tokenUsage } = await standIn('opencode', `begin(); use('make'); finish(FIXED);`).run();

  expect(tokenUsage).toMatchObject({ total: 22, costUsd: null });
});
