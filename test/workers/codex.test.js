import { expect, test } from 'vitest';
import { describeCommand } from '../../src/workers/run-worker.ts';
import { ANSWER, assignmentFor, printing, runStandIn } from './support.js';

const STARTED = { type: 'thread.started', thread_id: 't1' };
const COMPLETED = { type: 'turn.completed', usage: { input_tokens: 500, cached_input_tokens: 100, output_tokens: 50 } };
const RUNNING = { type: 'item.started', item: { type: 'command_execution', command: "/bin/bash -lc 'npm test'" } };
const says = (answer) => ({ type: 'item.completed', item: { type: 'agent_message', text: JSON.stringify(answer) } });
const play = (events, changes) => runStandIn('codex', printing(STARTED, ...events), changes);

test('a resume repeats the directory, sandbox and model before the subcommand', () => {
  const assignment = assignmentFor('codex', {
    taskType: 'review',
    worker: { model: 'm' },
    resume: { sessionId: 't1', usageSoFar: null },
  });

  const line = describeCommand(assignment).join(' ');

  expect(line).toContain(`-C ${assignment.cwd} -s read-only -m m`);
  expect(line).toMatch(/ resume t1 -$/);
});

test("the user's own sandbox flag replaces ours", () => {
  const command = describeCommand(assignmentFor('codex', { worker: { args: ['--sandbox=danger-full-access'] } }));

  expect(command).toContain('--sandbox=danger-full-access');
  expect(command).not.toContain('-s');
});

test('only the final message is the answer', async () => {
  const overruled = await play([says(ANSWER), says({ ...ANSWER, status: 'failed' }), COMPLETED]);
  const followedByWork = await play([says(ANSWER), RUNNING, COMPLETED]);

  expect(overruled.answer.answer.status).toBe('failed');
  expect(followedByWork.answer.mismatch).toBe('The worker gave no answer.');
  expect(followedByWork.progress).toContainEqual(expect.objectContaining({ activity: 'Running npm test' }));
});

test('reconnects, unknown events and a quoted usage limit do not fail a completed turn', async () => {
  const answer = { ...ANSWER, summary: "It now prints: You've hit your usage limit. 401 Unauthorized" };
  const noise = [{ type: 'error', message: 'Reconnecting... 1/5 (status 503)' }, { type: 'novel' }, null];

  expect(await play([...noise, says(answer), COMPLETED])).toMatchObject({ failure: null, answer: { answer } });
});

test('a resumed run counts only its own tokens, or none when the earlier ones are unknown', async () => {
  const usageSoFar = { input: 300, cachedInput: 100, output: 20, total: 320, costUsd: null };
  const known = await play([COMPLETED], { resume: { sessionId: 't1', usageSoFar } });
  const unknown = await play([COMPLETED], { resume: { sessionId: 't1', usageSoFar: null } });

  expect(known.usage).toEqual({ input: 200, cachedInput: 0, output: 30, total: 230, costUsd: null });
  expect(unknown.usage.total).toBeNull();
});

test('an agent that stays after its final event is dismissed and judged as usual', async () => {
  const outcome = await runStandIn('codex', `${printing(STARTED, says(ANSWER), COMPLETED)} hang();`, {
    idleSeconds: 3,
  });

  expect(outcome).toMatchObject({ exitCode: null, failure: null, answer: { answer: ANSWER } });
});

test('an agent that hangs after running out of credit is stopped', async () => {
  const failed = { type: 'turn.failed', error: { message: 'Quota exceeded. Check your plan.' } };
  const { failure } = await runStandIn('codex', `${printing(STARTED, failed)} hang();`);

  expect(failure.code).toBe('RATE_LIMIT');
});

test('exit 0 without the end of the turn is a crash', async () => {
  expect((await play([says(ANSWER)])).failure.code).toBe('WORKER_CRASHED');
});

test('standard error explains a failure only before the first event', async () => {
  const complaint = `console.error("error: unexpected argument '--json' found"); process.exit(2);`;
  const early = await runStandIn('codex', complaint);
  const late = await runStandIn('codex', printing(STARTED) + complaint);

  expect(early.failure).toMatchObject({ code: 'WORKER_SETUP', message: expect.stringContaining('--json') });
  expect(late.failure.code).toBe('WORKER_CRASHED');
});

test('a session id that would read as a flag is not kept', async () => {
  const { sessionId } = await runStandIn('codex', printing({ ...STARTED, thread_id: '--yolo' }, COMPLETED));

  expect(sessionId).toBeNull();
});
