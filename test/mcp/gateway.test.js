import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/system/hash.ts';
import { withBubblewrap } from '../sandbox/support.js';
import { connect } from '../support/mcp.js';
import { FIX, FIX_AND_ANSWER, sandbox, until } from '../support/sandbox.js';
import { GOOD_SUM, KEEPS_FAILING } from '../support/tasks.js';

async function gateway(worker, options) {
  const box = sandbox(options);
  box.worker(worker);
  const lead = await connect(box);

  const execute = (taskFile = box.contract()) =>
    lead.call('execute_engineering_task', { taskFile, workspace: box.repo });
  const run = async (taskFile) => lead.call('await_task_execution_result', { runId: (await execute(taskFile)).runId });
  return { box, ...lead, execute, run };
}

test('every tool has an output schema and annotations, and none reopens or closes a task', async () => {
  const { client } = await gateway('');

  const { tools } = await client.listTools();

  for (const tool of tools)
    expect(tool).toMatchObject({
      outputSchema: { type: 'object' },
      annotations: { readOnlyHint: expect.any(Boolean) },
    });
  expect(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    'await_task_execution_result',
    'validate_contract',
    'show_task',
    'read_diff',
    'read_log',
    'verify_hashes',
  ]);
  expect(tools.map(({ name }) => name).join()).not.toMatch(/reopen|close/);
});

test('a lead validates, dispatches, waits, reviews and accepts, and the verdict is under 2 KB', async () => {
  const { box, call, raw, execute } = await gateway(`
    print({ event: 'usage', input: 123456, cachedInput: 100000, output: 7890, costUsd: 0.1234 });
    ${FIX} answer({ summary: 'A long account. '.repeat(100), modifiedFiles: ['src/sum.js'] });`);
  box.contract({ folder: box.path('docs/software-engineering-agent/agent_prompt') });
  const taskFile = 'docs/software-engineering-agent/agent_prompt/core__sum__d1.pending.md';

  expect(await call('validate_contract', { taskFile, workspace: box.repo })).toMatchObject({
    valid: true,
    error: null,
  });
  const { runId } = await execute(taskFile);
  const response = await raw('await_task_execution_result', { runId });

  const verdict = response.structuredContent;
  expect(Buffer.byteLength(JSON.stringify(response))).toBeLessThan(2000);
  expect(verdict).toMatchObject({
    status: 'SUCCESS',
    tokenUsage: { total: 131_346 },
    next: { action: 'deliver', tool: 'accept_run' },
  });
  expect([verdict.resultArtifact, verdict.logArtifact].map((file) => sha256(fs.readFileSync(file)))).toEqual([
    verdict.resultHash,
    verdict.logHash,
  ]);

  expect((await call('verify_hashes', { runId, expect: verdict.resultHash })).ok).toBe(true);
  expect((await call('read_diff', { runId })).patch).toContain('+export const sum = (a, b) => a + b;');
  expect((await call('accept_run', { runId })).report).toContain('**Accepted** by test-lead over MCP');
});

test('a task that a lead puts in a worktree and the sandbox is retried there, and reaches the workspace on accept', async () => {
  const { box, call } = await gateway('answer({});');
  withBubblewrap(box);
  const run = async (taskFile, options) => {
    const { runId } = await call('execute_engineering_task', { taskFile, workspace: box.repo, ...options });
    return call('await_task_execution_result', { runId });
  };
  const failed = await run(box.contract(), { worktree: true, sandbox: true });
  expect(failed).toMatchObject({ deliverable: false, worktree: expect.any(String), sandbox: 'bubblewrap' });

  box.worker(`try { write(${JSON.stringify(box.path('README.md'))}, 'stray'); } catch {} ${FIX_AND_ANSWER}`);
  const { runId, ...verdict } = await run((await call('draft_retry', { runId: failed.runId })).contract);
  expect(verdict).toMatchObject({ deliverable: true, worktree: failed.worktree, sandbox: 'bubblewrap' });
  expect(box.git('status', '--short')).toBe('');
  expect((await call('read_diff', { runId })).patch).toContain('+export const sum = (a, b) => a + b;');

  expect(await call('accept_run', { runId })).toMatchObject({ state: 'accepted' });
  expect([box.git('status', '--short'), box.has(failed.worktree)]).toEqual([' M src/sum.js', false]);
});

test('a client that gives up, disconnects and dispatches again finds the same run, which went on', async () => {
  const { box, client, raw, execute } = await gateway(`signal('working'); await waitFor('go'); ${FIX_AND_ANSWER}`);
  const taskFile = box.contract();
  const { runId } = await execute(taskFile);
  await box.signalled('working');

  await expect(raw('await_task_execution_result', { runId }, { timeout: 300 })).rejects.toThrow(/timed out/i);
  await client.close();
  const second = await connect(box);

  expect(await second.call('execute_engineering_task', { taskFile, workspace: box.repo })).toMatchObject({
    runId,
    existing: true,
    status: 'RUNNING',
  });
  expect(await second.call('await_task_execution_result', { runId, waitSeconds: 0 })).toEqual({
    runId,
    status: 'RUNNING',
    stage: 'working',
  });
  box.signal('go');
  expect(await second.call('await_task_execution_result', { runId })).toMatchObject({ status: 'SUCCESS', attempt: 1 });
});

test('a wait sends progress, does not hold up other calls, and ends when the run is cancelled', async () => {
  const { call, execute } = await gateway("console.log('Reading the sum'); await hang();");
  const { runId } = await execute();
  const news = [];

  const waiting = call('await_task_execution_result', { runId }, { onprogress: (progress) => news.push(progress) });
  await until(() => news.some(({ message }) => message === 'working: Reading the sum'));

  expect(await call('cancel_run', { runId })).toMatchObject({ errorCode: 'CANCELLED' });
  expect((await waiting).workerError.code).toBe('CANCELLED');
  expect(new Set(news.map(({ progress }) => progress)).size).toBe(news.length);
});

test('retry, cap and takeover work through the tools alone, and each refusal names its code and next step', async () => {
  const { box, call, refusal, run } = await gateway(KEEPS_FAILING, { config: { maxAttempts: 2 } });
  const workspace = box.repo;

  const first = await run();
  expect(first).toMatchObject({
    commands: [{ outputTail: expect.stringContaining('2 + 3 is not 5') }],
    next: { tool: 'draft_retry' },
  });
  expect(await call('read_log', { runId: first.runId, grep: 'is not 5', tail: 1 })).toMatchObject({
    untrusted: true,
    text: expect.stringContaining('Error'),
  });
  await run((await call('draft_retry', { runId: first.runId })).contract);

  expect(
    await refusal('execute_engineering_task', { taskFile: box.contract({ name: 'core__sum__d9' }), workspace }),
  ).toMatchObject({
    code: 'TAKEOVER_REQUIRED',
    hint: expect.stringContaining('agentctl takeover core/sum'),
    tool: 'draft_takeover',
  });
  const { drafts } = await call('draft_takeover', { task: 'sum', workspace });
  box.write('src/sum.js', GOOD_SUM);

  expect((await run(drafts[1])).deliverable).toBe(true);
  expect(await call('show_task', { task: 'sum', workspace })).toMatchObject({
    state: 'takeover',
    counts: { takeover: 1 },
  });
});

test('a violation is undone and the work rechecked without a command line', async () => {
  const { call, run } = await gateway(`write('stray.txt', ''); ${FIX_AND_ANSWER}`);
  const { runId } = await run();

  expect((await call('undo_run', { runId, violations: true })).removed).toEqual(['stray.txt']);
  expect((await call('recheck_run', { runId })).deliverable).toBe(true);
});

test('a long diff comes in pages that add up to the whole', async () => {
  const { box, call, run } = await gateway("write('src/big.js', 'a line of code\\n'.repeat(3000)); answer();");
  const { runId } = await run();

  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).nextOffset)
    pages.push(await call('read_diff', { runId, offset }));

  expect(pages).toHaveLength(3);
  expect(pages.map(({ patch }) => patch).join('')).toBe((await box.json(['diff', runId, '--task'])).patch);
});

test('bad input and a tampered result are tool errors, and start nothing', async () => {
  const { box, refusal, run } = await gateway(FIX_AND_ANSWER);
  const input = { taskFile: box.contract(), workspace: box.repo };

  expect((await refusal('execute_engineering_task', { ...input, taskType: 'review' })).code).toBe('TASK_TYPE_MISMATCH');
  expect((await refusal('execute_engineering_task', { ...input, sessionId: 's-1' })).code).toBe('SESSION_REUSE');
  expect((await refusal('await_task_execution_result', { runId: 'unknown' })).code).toBe('RUN_NOT_FOUND');
  expect((await box.json(['status'])).runs).toEqual([]);

  const { runId, resultArtifact } = await run(input.taskFile);
  fs.appendFileSync(resultArtifact, ' ');
  for (const tool of ['await_task_execution_result', 'verify_hashes', 'accept_run'])
    expect((await refusal(tool, { runId })).code).toBe('HASH_MISMATCH');
});

test('the server exits when its input ends', async () => {
  const { child, ended } = sandbox().start(['mcp']);

  child.stdin.end();

  expect(await ended).toMatchObject({ code: 0, stdout: '' });
});

test("a client that shows only text still gets a blocked worker's question, and a relative workspace is refused", async () => {
  const { box, raw, execute } = await gateway("answer({ status: 'blocked', summary: 'Integers or floats?' });");

  const { content } = await raw('await_task_execution_result', { runId: (await execute()).runId });

  expect(content[0].text).toContain('Integers or floats?');
  expect((await raw('execute_engineering_task', { taskFile: box.contract(), workspace: 'repo' })).isError).toBe(true);
});
