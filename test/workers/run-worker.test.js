import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { installedAgents } from '../../src/workers/installed.ts';
import { describeCommand } from '../../src/workers/run-worker.ts';
import { ANSWER, assignmentFor, run, runStandIn, temporaryFolder } from './support.js';

describe('a plain worker', () => {
  test('gets the prompt, and reports its session, usage and answer', async () => {
    const outcome = await runStandIn(
      'plain',
      `print({ event: 'session', id: 's1' }, { event: 'usage', input: 10, output: 2, costUsd: 0.1 });
       print({ event: 'usage', input: 5, output: 1, costUsd: 0.2 }, { ...answer, summary: input + args });`,
      { worker: { args: ['--fast'] } },
    );

    expect(outcome).toMatchObject({
      exitCode: 0,
      sessionId: 's1',
      usage: { input: 15, cachedInput: null, output: 3, total: 18, costUsd: 0.3 },
      failure: null,
      answer: { mismatch: null, answer: { summary: 'Fix it.--fast' } },
    });
    expect(Object.assign({}, ...outcome.progress)).toMatchObject({ sessionId: 's1', usage: outcome.usage });
  });

  test('that prints only events has given no answer', async () => {
    const { answer } = await runStandIn('plain', `print({ event: 'session', id: 's1' });`);

    expect(answer).toMatchObject({ mismatch: 'The worker gave no answer.', answer: { summary: null } });
  });

  test('that exits with an error has crashed, whatever it printed', async () => {
    const { failure, answer } = await runStandIn('plain', `print(answer); throw new Error('429 usage limit');`);

    expect(failure).toMatchObject({ code: 'WORKER_CRASHED', message: expect.stringMatching(/exited with 1.*429/) });
    expect(failure.message).not.toContain(' at ');
    expect(answer.answer).toMatchObject(ANSWER);
  });

  test('is understood after millions of lines and a 50 MB line, with few progress calls', async () => {
    const { answer, sessionId, progress } = await runStandIn(
      'plain',
      `for (let i = 0; i < 100; i++) fs.writeSync(1, 'y\\n'.repeat(200_000));
       print({ event: 'session', id: 'mid-flood' });
       fs.writeSync(1, Buffer.alloc(50_000_000, 0xff));
       print(answer);`,
    );

    expect(answer).toMatchObject({ answer: ANSWER, mismatch: null, truncated: false });
    expect(sessionId).toBe('mid-flood');
    expect(progress.length).toBeLessThan(600);
  });

  test('is understood when a flood follows its answer', async () => {
    const script = `print({ ...answer, status: 'failed' }); fs.writeSync(1, 'closing\\n'.repeat(2_000_000));`;
    const { answer } = await runStandIn('plain', script);

    expect(answer).toMatchObject({ answer: { status: 'failed' }, mismatch: null, truncated: false });
  });

  test('whose answer is huge has a truncated answer', async () => {
    const { answer } = await runStandIn('plain', `print({ ...answer, summary: 'x'.repeat(10_000_000) });`);

    expect(answer.truncated).toBe(true);
  });
});

describe('a worker that is stopped', () => {
  const TRAP = `process.on('SIGTERM', () => { print(answer); process.exit(0); });
    print({ event: 'session', id: 's1' }); console.log('Allow this? [y/N]'); hang();`;

  test('at the deadline has timed out, though it then claims success', async () => {
    const outcome = await runStandIn('plain', TRAP, { timeoutSeconds: 3 });

    expect(outcome).toMatchObject({ exitCode: 0, sessionId: 's1', failure: { code: 'DEADLINE' } });
  });

  test('for silence is idle, with its last activity shown', async () => {
    const { failure } = await runStandIn('plain', TRAP, { idleSeconds: 3 });

    expect(failure).toMatchObject({ code: 'IDLE', message: expect.stringContaining('Allow this? [y/N]') });
  });

  test('by a cancellation keeps its session and has no answer', async () => {
    const outcome = await runStandIn('plain', TRAP, { cancelWhen: (progress) => progress.sessionId });

    expect(outcome).toMatchObject({ sessionId: 's1', failure: null, answer: null });
  });
});

test("the worker's environment has its own settings and none of a lead agent's", async () => {
  const cwd = temporaryFolder();
  const { answer } = await runStandIn('plain', 'print({ ...answer, summary: JSON.stringify(process.env) });', {
    cwd,
    env: { CLAUDECODE: '1', PWD: '/elsewhere', KEPT: 'yes', DROPPED: 'no', CHANGED: 'old' },
    worker: { env: { CHANGED: 'new' }, unsetEnv: ['DROPPED'] },
  });
  const env = JSON.parse(answer.answer.summary);

  expect(env).toMatchObject({ PWD: cwd, KEPT: 'yes', CHANGED: 'new' });
  expect([env.CLAUDECODE, env.DROPPED]).toEqual([undefined, undefined]);
});

test('a missing agent is reported with those that are installed, and none of them is started', async () => {
  const bin = temporaryFolder();
  fs.writeFileSync(path.join(bin, 'codex'), `#!/bin/sh\n: > ${bin}/started\n`, { mode: 0o755 });

  const { failure } = await run(assignmentFor('agy', { env: { PATH: bin } }));

  expect(installedAgents({ PATH: bin })).toEqual([{ name: 'codex', path: path.join(bin, 'codex') }]);
  expect(failure).toMatchObject({
    code: 'WORKER_NOT_FOUND',
    message: expect.stringContaining('Installed agents: codex.'),
    hint: expect.stringMatching(/--worker codex.*worker: codex.*defaultWorker/),
  });
  expect(fs.readdirSync(bin)).toEqual(['codex']);
});

test('the worker none starts nothing', async () => {
  const assignment = assignmentFor('none');

  expect(await run(assignment)).toMatchObject({ exitCode: null, failure: null, answer: null });
  expect(describeCommand(assignment)).toEqual([]);
});

test('describing a command writes nothing', () => {
  const assignment = assignmentFor('codex');

  expect(describeCommand(assignment).slice(0, 2)).toEqual(['codex', 'exec']);
  expect(fs.readdirSync(assignment.scratchFolder)).toEqual([]);
});
