import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AGENTS } from './agents.js';
import { TOKENS_PER_REPLY } from './model/server.js';
import { createProject } from './project.js';

const IMPLEMENTATION = { scope: ['src/**'], verify: ['node check.mjs'] };
const RIGHT = { create: 'src/add.mjs', content: 'export const add = (a, b) => a + b;\n' };
const WRONG = { create: 'src/add.mjs', content: 'export const add = (a, b) => a * b;\n' };

const claimOfSuccess = (modifiedFiles = ['src/add.mjs']) => ({
  answer: {
    status: 'done',
    summary: 'add works.',
    modifiedFiles,
    commands: [{ command: 'node check.mjs', exitCode: 0 }],
    limitations: [],
  },
});

function tokensOf(replies) {
  const { input, cachedInput, output } = TOKENS_PER_REPLY;
  return {
    input: input * replies,
    cachedInput: cachedInput * replies,
    output: output * replies,
    total: (input + output) * replies,
  };
}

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
    expect(result.sessionId).toMatch(/^[0-9a-f-]{36}$/);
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
