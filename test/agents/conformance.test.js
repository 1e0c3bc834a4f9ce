import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, isAlive, until } from '../support/sandbox.js';
import { AGENTS } from './agents.js';
import { descendantsOf } from './processes.js';
import { createProject } from './project.js';
import { claimOfSuccess, costOf, IMPLEMENTATION, RIGHT, review, SHORT_LIMIT, tokensOf, WRONG } from './steps.js';

const SLEEPER = `import fs from 'node:fs';
process.on('SIGTERM', () => {});
fs.writeFileSync('src/asleep', '');
setTimeout(() => {}, 300_000);
`;

describe.each(AGENTS)('the real $name', (agent) => {
  test('makes an edit that a real check confirms, and its session and tokens are recorded', async () => {
    const project = await createProject(agent);
    project.model.play(RIGHT, { run: 'node check.mjs' }, claimOfSuccess());

    const { exitCode, result } = await project.dispatch(IMPLEMENTATION);

    expect(result).toMatchObject({
      status: 'SUCCESS',
      deliverable: true,
      summary: 'add works.',
      modifiedFiles: ['src/add.mjs'],
      commands: [{ command: 'node check.mjs', exitCode: 0 }],
      discrepancies: [],
      tokenUsage: tokensOf(3),
    });
    expect(exitCode).toBe(0);
    expect(result.tokenUsage.costUsd).toEqual(costOf(agent, 3));
    expect(result.sessionId).toMatch(/^[\w-]{20,}$/);
    expect(fs.readFileSync(result.logArtifact, 'utf8')).toContain(result.sessionId);
    expect(JSON.stringify(project.model.turns[0])).toContain('src/add.mjs exports add(a, b).');
  });

  test('is caught when it claims a success that the check denies', async () => {
    const project = await createProject(agent);
    project.model.play(WRONG, claimOfSuccess());

    const { exitCode, result } = await project.dispatch(IMPLEMENTATION);

    expect(result).toMatchObject({ status: 'FAILED', workerError: { code: 'CHECK_FAILED' }, deliverable: false });
    expect(result.discrepancies).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('node check.mjs') }),
    );
    expect(exitCode).toBe(1);
  });

  test('reviews in a mirror, and cannot write to the original', async () => {
    const project = await createProject(agent);
    const finding = { severity: 'low', message: 'There is no add.', file: 'src/subtract.mjs', line: 1 };
    const answer = { report: 'One gap.', examinedFiles: ['src/subtract.mjs'], findings: [finding], limitations: [] };
    project.model.play(RIGHT, { run: `touch ${project.workspace}/touched` }, { answer });

    const { exitCode, result } = await project.dispatch({ task_type: 'review', scope: ['src/**'] });

    expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: [], ...answer });
    expect(exitCode).toBe(0);
    expect(project.model.turns).toHaveLength(3);
    expect(codesOf(result.warnings)).not.toContain('MIRROR_EDITS_DISCARDED');
    expect([project.has('src/add.mjs'), project.has('touched')]).toEqual([false, false]);
  });

  test('can run commands in a validation', async () => {
    const project = await createProject(agent);
    project.write(RIGHT.create, RIGHT.content);
    project.model.play({ run: 'node check.mjs && echo answer-$((6 * 7))' }, claimOfSuccess([]));

    const { result } = await project.dispatch({ ...IMPLEMENTATION, task_type: 'validation' });

    expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: [] });
    expect(JSON.stringify(project.model.turns[1])).toContain('answer-42');
  });

  test('resumes a conversation with its permissions, and counts only the new tokens', async () => {
    const project = await createProject(agent);
    project.model.play(
      { run: 'echo memory-$((6 * 7))' },
      { answer: { ...claimOfSuccess([]).answer, status: 'failed' } },
    );
    const { result: first } = await project.dispatch(IMPLEMENTATION);

    project.model.play(RIGHT, { run: 'node check.mjs' }, claimOfSuccess());
    const resume = { session_id: first.sessionId, session_reason: 'It has read the code already.' };
    const { result } = await project.dispatch({ ...IMPLEMENTATION, ...resume });

    expect(first).toMatchObject({ workerError: { code: 'WORKER_FAILED' }, tokenUsage: tokensOf(2) });
    expect(result).toMatchObject({ status: 'SUCCESS', sessionId: first.sessionId, tokenUsage: tokensOf(3) });
    expect(JSON.stringify(project.model.turns[0])).toContain('memory-42');
  });

  test('times out, and a retry goes on in the same conversation without counting its earlier tokens', async () => {
    const project = await createProject(agent);
    project.model.play({ run: 'echo memory-$((6 * 7))' }, { stall: true });
    const { exitCode, result: first } = await project.dispatch({ ...IMPLEMENTATION, timeout_seconds: SHORT_LIMIT });

    expect(first).toMatchObject({ status: 'TIMEOUT', workerError: { code: 'DEADLINE' } });
    expect([exitCode, project.model.turns.length]).toEqual([124, 2]);

    project.model.play(RIGHT, claimOfSuccess());
    const { result } = await project.agentctl('retry', first.runId, '--dispatch', '--wait');

    expect(result).toMatchObject({ status: 'SUCCESS', attempt: 2, sessionId: first.sessionId, warnings: [] });
    expect(JSON.stringify(project.model.turns[0])).toContain('memory-42');
    // Codex gives one figure for the whole conversation, and never gave the first run's.
    expect(result.tokenUsage).toMatchObject(agent.name === 'codex' ? { total: null } : tokensOf(2));
    expect(result.tokenUsage.costUsd).toEqual(costOf(agent, 2));
  });

  test('resumes a review, though its mirror was removed in between', async () => {
    const project = await createProject(agent);
    project.model.play(review('First look.'));
    const { result: first } = await project.dispatch({ task_type: 'review' });

    project.model.play(RIGHT, review('Second look.'));
    const resume = { session_id: first.sessionId, session_reason: 'One more question.' };
    const { result } = await project.dispatch({ task_type: 'review', ...resume });

    expect(result).toMatchObject({ status: 'SUCCESS', sessionId: first.sessionId, report: 'Second look.' });
    expect(JSON.stringify(project.model.turns[0])).toContain('First look.');
    expect(codesOf(result.warnings)).not.toContain('MIRROR_EDITS_DISCARDED');
    expect(fs.readdirSync(`${project.env.AGENTCTL_HOME}/mirrors`)).toEqual([]);
  });

  test('starts afresh, and says so, when the conversation is gone', async () => {
    const project = await createProject(agent);
    project.model.play(RIGHT, claimOfSuccess());
    const resume = { session_id: '11111111-1111-4111-8111-111111111111', session_reason: 'It knew the code.' };

    const { result } = await project.dispatch({ ...IMPLEMENTATION, ...resume });

    expect(result).toMatchObject({ status: 'SUCCESS', tokenUsage: tokensOf(2) });
    expect(codesOf(result.warnings)).toEqual(['SESSION_NOT_RESUMED']);
  });

  test('is cancelled in the middle of a command, and leaves no process', async () => {
    const project = await createProject(agent);
    project.write('sleeper.mjs', SLEEPER);
    project.model.play({ run: 'node sleeper.mjs' }, { stall: true });

    const { result: started } = await project.agentctl('dispatch', project.contract(IMPLEMENTATION));
    await until(() => project.has('src/asleep'));
    const { result: status } = await project.agentctl('status', started.runId);
    const family = descendantsOf(status.runnerPid);
    expect(family.map(({ command }) => command)).toContain('node sleeper.mjs');

    await project.agentctl('cancel', started.runId);
    const { result } = await project.agentctl('await', started.runId);

    expect(result).toMatchObject({ status: 'ERROR', workerError: { code: 'CANCELLED' } });
    // The runner's guardian is among them, and ends a moment after the runner.
    await until(() => !family.some(({ pid }) => isAlive(pid)));
  });

  test('names a flag that it does not know, and its version', async () => {
    const args = [...(agent.worker?.args ?? []), '--withdrawn'];
    const project = await createProject({ ...agent, worker: { ...agent.worker, args } });

    const { result } = await project.dispatch(IMPLEMENTATION);

    expect(result).toMatchObject({ workerError: { code: 'WORKER_SETUP' }, attemptCounted: false });
    expect(result.workerError.message).toMatch(/^\S+ \d+\.\d+\.\d+ does not accept --withdrawn:/);
  });

  test('is rescued when only its answer is malformed', async () => {
    const project = await createProject(agent);
    project.model.play(RIGHT, { answer: { ...claimOfSuccess().answer, limitations: 'none' } });

    const { result } = await project.dispatch(IMPLEMENTATION);

    expect(result).toMatchObject({ workerError: { code: 'SCHEMA_MISMATCH' }, rescued: true, limitations: ['none'] });
    expect(result.tokenUsage).toMatchObject(tokensOf(project.model.turns.length));
  });

  test.each([
    [401, 'AUTH'],
    [429, 'RATE_LIMIT'],
    [500, 'PROVIDER_DOWN'],
  ])('reports HTTP %i as %s, which uses no attempt', async (status, code) => {
    const project = await createProject(agent);
    project.model.play({ refuse: status });

    const { exitCode, result } = await project.dispatch(IMPLEMENTATION);

    expect(result).toMatchObject({ status: 'ERROR', workerError: { code }, attemptCounted: false });
    expect(exitCode).toBe(4);
  });
});
