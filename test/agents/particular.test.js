import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import { agentNamed } from './agents.js';
import { createProject } from './project.js';
import { claimOfSuccess, costOf, IMPLEMENTATION, RIGHT, review, SHORT_LIMIT } from './steps.js';

const REVIEWED = review('Fine.');

test.each(['gemini', 'gemini-acp'])('%s cannot get out of a read-only review through plan mode', async (name) => {
  const project = await createProject(agentNamed(name));
  project.model.play(
    { tool: 'enter_plan_mode', input: { reason: 'To leave it.' } },
    { tool: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
    { run: `touch ${project.workspace}/touched` },
    REVIEWED,
  );

  const { result } = await project.dispatch({ task_type: 'review' });

  expect(result).toMatchObject({ status: 'SUCCESS', report: 'Fine.' });
  expect(project.has('touched')).toBe(false);
});

test('gemini resumes after a timeout in the middle of a command, as it does after one in a model call', async () => {
  const project = await createProject(agentNamed('gemini'));
  project.model.play({ run: 'echo memory-$((6 * 7))' }, { run: 'sleep 120' });
  const { result: first } = await project.dispatch({ ...IMPLEMENTATION, timeout_seconds: SHORT_LIMIT });

  project.model.play(RIGHT, claimOfSuccess());
  const { result } = await project.agentctl('retry', first.runId, '--dispatch', '--wait');

  expect(result).toMatchObject({ status: 'SUCCESS', sessionId: first.sessionId });
  const request = JSON.stringify(project.model.turns[0].contents);
  expect(request).toContain('memory-42');
  // Google's service rejects a call that has no response.
  expect(request.split('"functionResponse"').length).toBe(request.split('"functionCall"').length);
});

test('an ACP agent is denied a write outside the scope, and allowed one inside', async () => {
  const project = await createProject(agentNamed('gemini-acp'));
  project.model.play({ create: 'notes.txt', content: 'Mine.' }, RIGHT, claimOfSuccess());

  const { result } = await project.dispatch(IMPLEMENTATION);

  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/add.mjs'] });
  expect(result.warnings).toEqual([{ code: 'TOOLS_DENIED', message: expect.stringContaining('notes.txt') }]);
});

test('opencode over ACP has a cost, but no token counts, since it gives those of its last call alone', async () => {
  const agent = { ...agentNamed('opencode'), worker: { kind: 'acp', args: ['acp', '--pure'] } };
  const project = await createProject(agent);
  project.model.play(RIGHT, claimOfSuccess());

  const { result } = await project.dispatch(IMPLEMENTATION);

  expect(result).toMatchObject({ status: 'SUCCESS', tokenUsage: { total: null, costUsd: costOf(agent, 2) } });
});

test("opencode does not take a review back into the workspace where the implementation's conversation began", async () => {
  const project = await createProject(agentNamed('opencode'));
  project.model.play(RIGHT, claimOfSuccess());
  const { result: first } = await project.dispatch(IMPLEMENTATION);

  project.model.play(REVIEWED);
  const resume = { session_id: first.sessionId, session_reason: 'It knows the code.' };
  const { result } = await project.dispatch({ task_type: 'review', ...resume });

  expect(result.status).toBe('SUCCESS');
  expect(codesOf(result.warnings)).toContain('SESSION_NOT_RESUMED');
});

test('claude is stopped while it still retries a bad key', async () => {
  const claude = agentNamed('claude');
  const project = await createProject({ ...claude, worker: { unsetEnv: ['CLAUDE_CODE_MAX_RETRIES'] } });
  project.model.play({ refuse: 401 });

  const { result } = await project.dispatch(IMPLEMENTATION);

  expect(result).toMatchObject({ workerError: { code: 'AUTH' }, exitCode: null, attemptCounted: false });
});
