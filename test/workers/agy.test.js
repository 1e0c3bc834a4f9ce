import { expect, test } from 'vitest';
import { describeCommand } from '../../src/workers/run-worker.ts';
import { ANSWER, assignmentFor, printing, runStandIn } from './support.js';

const INIT = { event: 'init', conversation_id: 'c1' };
const SUCCESS = {
  conversation_id: 'c1',
  status: 'SUCCESS',
  response: '',
  usage: { input_tokens: 100, cache_read_tokens: 40, output_tokens: 9 },
};
const result = (fields) => ({ event: 'result', result: { ...SUCCESS, ...fields } });
const play = (fields, changes) => runStandIn('agy', printing(INIT, result(fields)), changes);

/** Answers with the prompt that it was given, following a pointer to a file. */
const ECHO = `const { content } = JSON.parse(input).message;
  const file = /in the file (.+)\\. Read/.exec(content)?.[1];
  const summary = file ? 'file: ' + fs.readFileSync(file, 'utf8') : content;
  print({ event: 'result', result: { status: 'SUCCESS', structured_output: { ...answer, summary } } });`;

test('it is told the time limit and the conversation', () => {
  const assignment = assignmentFor('agy', { taskType: 'review', resume: { sessionId: 'c1', usageSoFar: null } });

  expect(describeCommand(assignment).join(' ')).toMatch(
    /--mode accept-edits .*--print-timeout 100s .*--conversation c1/,
  );
});

test('a prompt arrives as a message, or in a file when a message would be cut', async () => {
  const prompt = '語'.repeat(70_000);

  expect((await runStandIn('agy', ECHO)).answer.answer.summary).toBe('Fix it.');
  expect((await runStandIn('agy', ECHO, { prompt })).answer.answer.summary).toBe(`file: ${prompt}`);
});

test('its stream and its single object give the same outcome', async () => {
  const expected = { sessionId: 'c1', usage: { input: 140, cachedInput: 40, total: 149 }, answer: { answer: ANSWER } };

  expect(await play({ structured_output: ANSWER })).toMatchObject(expected);
  expect(await runStandIn('agy', printing({ ...SUCCESS, response: JSON.stringify(ANSWER) }))).toMatchObject(expected);
});

test.each([
  [{ denied_actions: [{ action: 'command' }] }, 'PERMISSION_DENIED'],
  [{ finished_reason: 'print_timeout' }, 'DEADLINE'],
  [{ status: 'ERROR', error: 'You are not signed in.' }, 'AUTH'],
  [{ status: 'CANCELED' }, 'WORKER_CRASHED'],
])('exit 0 with %j is %s', async (fields, code) => {
  expect((await play(fields)).failure.code).toBe(code);
});

test('a success that comes only once its own time limit has passed is a timeout', async () => {
  const script = `setTimeout(() => { ${printing(INIT, result({ response: 'So far...' }))} }, 1200);`;

  const outcome = await runStandIn('agy', script, { timeoutSeconds: 1, graceSeconds: 60 });

  expect(outcome).toMatchObject({ exitCode: 0, failure: { code: 'DEADLINE' } });
});

test('a model error is read from its own line on standard error', async () => {
  const script = `${printing(INIT)} console.error('AGY_ERROR: {"code":503,"message":"later"}'); process.exit(3);`;

  expect((await runStandIn('agy', script)).failure.code).toBe('PROVIDER_DOWN');
});

test('a resume that became a new conversation is disclosed, and counted in full', async () => {
  const usageSoFar = { input: 100, cachedInput: 0, output: 4, total: 104, costUsd: null };
  const resumed = await play({}, { resume: { sessionId: 'c1', usageSoFar } });
  const restarted = await play({}, { resume: { sessionId: 'gone', usageSoFar } });

  expect(resumed).toMatchObject({ usage: { total: 45 }, warnings: [] });
  expect(restarted).toMatchObject({ usage: { total: 149 }, warnings: [{ code: 'SESSION_NOT_RESUMED' }] });
});
