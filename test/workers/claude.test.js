import { expect, test } from 'vitest';
import { describeCommand } from '../../src/workers/run-worker.ts';
import { ANSWER, assignmentFor, printing, runStandIn } from './support.js';

const INIT = { type: 'system', subtype: 'init', session_id: 's1' };
const result = (fields) => ({ type: 'result', subtype: 'success', is_error: false, result: '', ...fields });
const play = (events, changes) => runStandIn('claude', printing(INIT, ...events), changes);

test.each([
  ['implementation', '--permission-mode acceptEdits --allowedTools Bash --json-schema'],
  ['validation', '--allowedTools Bash --disallowedTools Edit,Write,NotebookEdit'],
  ['research', '--permission-mode dontAsk --tools Read,Grep,Glob'],
])('%s gets only the tools that it needs', (taskType, flags) => {
  expect(describeCommand(assignmentFor('claude', { taskType })).join(' ')).toContain(flags);
});

test("without counts by model, cached input is added in and a resumed run's cost is the difference", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 20, cache_creation_input_tokens: 5, output_tokens: 7 };
  const resume = { sessionId: 's1', usageSoFar: { costUsd: 0.2 } };

  const outcome = await play([result({ usage, total_cost_usd: 0.3 })], { resume });

  expect(outcome.usage).toEqual({ input: 35, cachedInput: 20, output: 7, total: 42, costUsd: 0.1 });
});

test('a denied tool is a failure when no answer follows, and otherwise a warning', async () => {
  const denial = { permission_denials: [{ tool_name: 'WebFetch' }] };
  const silent = await play([result(denial)]);
  const answered = await play([result({ ...denial, structured_output: ANSWER })]);

  expect(silent.failure).toMatchObject({ code: 'PERMISSION_DENIED', message: expect.stringContaining('WebFetch') });
  expect(answered).toMatchObject({ failure: null, warnings: [{ code: 'TOOLS_DENIED' }], answer: { answer: ANSWER } });
});

test('a usage limit carries its reset time', async () => {
  const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 2_000_000_000 } };

  const { failure } = await play([limit, result({ is_error: true, api_error_status: 429, result: 'Limit reached' })]);

  expect(failure).toMatchObject({ code: 'RATE_LIMIT', resetAt: '2033-05-18T03:33:20.000Z' });
});

test('it is stopped when it keeps retrying a bad key, but not when a retry succeeds', async () => {
  const retry = (attempt) => ({ type: 'system', subtype: 'api_retry', attempt, error_status: 401, error: 'bad key' });
  const hopeless = await runStandIn('claude', `${printing(INIT, retry(1), retry(2), retry(3))} hang();`);
  const recovered = await play([retry(1), result({ structured_output: ANSWER })]);

  expect(hopeless.failure.code).toBe('AUTH');
  expect(recovered.failure).toBeNull();
});
