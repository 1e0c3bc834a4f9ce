import fs from 'node:fs';
import { expect, test } from 'vitest';
import { pauseFor } from '../../src/flows/runtime/wait-for-limit.ts';
import { FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { KEEPS_FAILING, refusedWith } from '../support/tasks.js';

const storyOf = async (box) =>
  (await box.json(['task', 'show', 'sum'])).history.map(
    ({ purpose, taskType, errorCode }) => `${purpose === 'work' ? taskType : purpose} ${errorCode ?? 'ok'}`,
  );

test('solve retries until the work is deliverable, leaves accepting to the lead, and keeps its contracts in the home', async () => {
  const box = sandbox();
  box.write('README.md', 'My own edit.');
  box.worker(`if (prompt().includes('2 + 3 is not 5')) { ${FIX_AND_ANSWER} } else answer();`);

  const solved = await box.json(['solve', box.contract()]);

  expect(solved).toMatchObject({ exit: 0, outcome: 'deliverable', next: `agentctl accept ${solved.result.runId}` });
  expect(await storyOf(box)).toEqual(['implementation CHECK_FAILED', 'implementation ok']);
  expect(solved.result.resultArtifact.startsWith(box.home)).toBe(true);
  expect(box.read('README.md')).toBe('My own edit.');
  expect((await box.json(['task', 'show', 'sum'])).state).toBe('open');
});

test("a reviewer's serious findings go into the next fix, minor ones do not block, and the work is accepted", async () => {
  const box = sandbox();
  box.worker(`signal('fix', prompt()); write('src/version', String(attempt)); ${FIX} answer();`);
  box.worker(
    `signal('review', prompt());
     const first = fs.readFileSync('src/version', 'utf8') === '1';
     report({ findings: [{ severity: 'low', message: 'A nit.' }, ...(first ? [{ severity: 'high', message: 'It overflows.' }] : [])] });`,
    'critic',
  );

  const solved = await box.json(['solve', box.contract(), '--reviewer', 'critic']);

  expect(solved).toMatchObject({ exit: 0, outcome: 'accepted', report: expect.stringContaining('by critic') });
  expect(await storyOf(box)).toEqual(['implementation ok', 'review ok', 'implementation ok', 'review ok']);
  expect(await box.signalled('review')).toMatch(/Make it add.*Review checklist.*\+export const sum/s);
  expect((await box.signalled('fix')).match(/It overflows|A nit/g)).toEqual(['It overflows']);
});

test('a review that never happened is no approval', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  box.worker(FIX_AND_ANSWER);
  box.worker("console.log('Looks good to me!');", 'critic');

  expect(await box.json(['solve', box.contract(), '--reviewer', 'critic'])).toMatchObject({
    exit: 3,
    outcome: 'exhausted',
  });
  expect(await storyOf(box)).toEqual(['implementation ok', 'review SCHEMA_MISMATCH', 'review SCHEMA_MISMATCH']);
});

test('without a lead it stops with the brief; started again with one, it takes over, tests and validates', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  box.worker(KEEPS_FAILING);
  box.worker(`signal('lead', prompt()); ${FIX_AND_ANSWER}`, 'senior');
  const contract = box.contract();

  expect(await box.cli(['solve', contract])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('# Takeover: Fix the sum'),
  });
  const solved = await box.json(['solve', contract, '--lead', 'senior']);

  expect(solved).toMatchObject({ exit: 0, outcome: 'deliverable' });
  expect((await storyOf(box)).slice(2)).toEqual(['lead ok', 'testing ok', 'validation ok']);
  expect(await box.signalled('lead')).toMatch(/Edit no test file.*Try 2/s);
  expect((await box.json(['accept', solved.result.runId])).exit).toBe(0);
});

test('a lead that edits a test gets nowhere', async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker(KEEPS_FAILING);
  box.worker("write('test/sum.test.js', ''); answer({ modifiedFiles: ['test/sum.test.js'] });", 'senior');

  const solved = await box.json(['solve', box.contract({ scope: ['src', 'test'] }), '--lead', 'senior']);

  expect(solved).toMatchObject({
    exit: 3,
    outcome: 'takeover',
    result: { violations: [{ path: 'test/sum.test.js', rule: 'test-in-takeover' }] },
  });
});

test('a lead that cannot fix it either ends in a halt', async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker(KEEPS_FAILING);

  expect(await box.json(['solve', box.contract(), '--lead', 'script'])).toMatchObject({ exit: 3, outcome: 'halted' });
  expect((await storyOf(box)).map((line) => line.split(' ')[0])).toEqual([
    'implementation',
    'lead',
    'testing',
    'lead',
    'validation',
    'lead',
    'validation',
  ]);
});

test('weakened tests and a question are for the lead to decide, and never reported as done', async () => {
  const box = sandbox();
  box.worker(
    "if (process.env.AGENTCTL_TASK_ID === 'sum') write('test/sum.test.js', ''); answer({ status: process.env.AGENTCTL_TASK_ID === 'sum' ? 'done' : 'blocked' });",
  );

  expect(await box.json(['solve', box.contract({ scope: ['test'] })])).toMatchObject({
    exit: 3,
    message: expect.stringContaining('TESTS_WEAKENED'),
  });
  expect(await box.json(['solve', box.contract({ task: 'asks' })])).toMatchObject({
    exit: 3,
    runs: { length: 1 },
    next: expect.stringContaining('--note'),
  });
});

test.each([
  ['--max-cost', '1'],
  ['--max-tokens', '1000'],
])('%s stops it before the next run', async (flag, limit) => {
  const box = sandbox();
  box.worker(`print({ event: 'usage', input: 500, output: 100, costUsd: 0.6 }); ${KEEPS_FAILING}`);

  expect(await box.json(['solve', box.contract(), flag, limit])).toMatchObject({
    exit: 124,
    outcome: 'limit',
    runs: { length: 2 },
  });
});

test('killed and started again, it takes up the live run and repeats nothing', async () => {
  const box = sandbox();
  box.worker(`if (attempt === 1) answer(); else { signal('second'); await waitFor('go'); ${FIX_AND_ANSWER} }`);
  const contract = box.contract();
  const first = box.start(['solve', contract]);
  await box.signalled('second');
  expect(await box.json(['solve', contract])).toMatchObject(refusedWith('TASK_BUSY'));

  first.child.kill('SIGKILL');
  await first.ended;
  const resumed = box.json(['solve', contract]);
  box.signal('go');

  expect(await resumed).toMatchObject({ exit: 0, runs: { length: 2 } });
});

test('started again after the files have changed, it checks them again instead of repeating an old verdict', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract();
  await box.json(['solve', contract]);
  box.write('src/sum.js', 'export const sum = () => 0;');

  expect((await box.json(['solve', contract])).exit).toBe(0);
  expect(await storyOf(box)).toEqual(['implementation ok', 'recheck CHECK_FAILED', 'implementation ok']);
});

/** Makes the default worker a stand-in for codex that meets a usage limit so many times, and then does the work. */
function limitedFor(box, times) {
  const script = `${box.root}/codex.mjs`;
  fs.writeFileSync(
    script,
    `import fs from 'node:fs';
     const say = (event) => console.log(JSON.stringify(event));
     const calls = process.env.SIGNALS + '/calls';
     fs.appendFileSync(calls, 'x');
     if (fs.statSync(calls).size <= ${times}) { say({ type: 'turn.failed', error: { message: "You've hit your usage limit." } }); process.exit(1); }
     fs.writeFileSync('src/sum.js', 'export const sum = (a, b) => a + b;');
     say({ type: 'item.completed', item: { type: 'agent_message', text: '{"modifiedFiles": ["src/sum.js"], "commands": [], "limitations": []}' } });
     say({ type: 'turn.completed' });`,
  );
  box.configure({ workers: { script: { kind: 'codex', command: [process.execPath, script] } } });
}

test('it waits out a usage limit, which uses no attempt, and turns to no worker that was not listed', async () => {
  const box = sandbox();
  limitedFor(box, 1);
  box.worker(FIX_AND_ANSWER, 'spare');

  expect(await box.json(['solve', box.contract()])).toMatchObject({
    exit: 0,
    result: { attempt: 1, workerType: 'script' },
  });
  expect(await storyOf(box)).toEqual(['implementation RATE_LIMIT', 'implementation ok']);
});

test('it waits no longer than it may', async () => {
  const box = sandbox({ config: { maxWaitSeconds: 2 } });
  limitedFor(box, 100);

  expect(await box.json(['solve', box.contract()])).toMatchObject({
    exit: 4,
    runs: { length: 2 },
    result: { next: { action: 'wait' } },
  });
});

test("it moves to a listed fallback, without the first worker's model", async () => {
  const box = sandbox({ config: { fallback: ['claude', 'spare'] } });
  limitedFor(box, 100);
  box.worker(FIX_AND_ANSWER, 'spare');

  const { result } = await box.json(['solve', box.contract({ model: 'only-for-codex' })]);

  expect(result).toMatchObject({ status: 'SUCCESS', attempt: 1, workerType: 'spare' });
  expect(JSON.parse(box.read(`${box.home}/runs/${result.runId}/plan.json`)).worker.model).toBeNull();
});

test('a cost budget that cannot be measured is said so at the start', async () => {
  const box = sandbox();
  limitedFor(box, 0);

  expect((await box.cli(['solve', box.contract(), '--max-cost', '5'])).stderr).toMatch(
    /^warning COST_UNMEASURABLE: --max-cost cannot be measured for script/,
  );
});

test('a pause lasts until the limit resets, else doubles, and is bounded', () => {
  const chance = { now: Date.parse('2030-01-01T00:00:00Z'), random: 0 };
  const pause = (resetAt, count, totalMs = 0, random = 0) =>
    pauseFor({ workerError: { resetAt } }, { count, totalMs }, 3600, { ...chance, random });

  expect([0, 1, 2, 3].map((count) => pause(undefined, count))).toEqual([1000, 2000, 4000, 8000]);
  expect(pause(undefined, 3, 0, 1)).toBe(10_000);
  expect(pause('2030-01-01T00:30:00Z', 0)).toBe(1_800_000);
  expect(pause('2030-01-01T02:00:00Z', 0)).toBeNull();
  expect(pause(undefined, 0, 3_600_000)).toBeNull();
});

test("somebody else's review approves nothing, and a dropped check is not reported as done", async () => {
  const box = sandbox();
  box.worker(`if (taskType === 'review') report(); else if (attempt === 1) answer(); else { ${FIX_AND_ANSWER} }`);
  const contract = box.contract();
  await box.run(contract);
  await box.run({ verify: ['true'] });
  await box.run({ task_type: 'review', body: '# Is the spelling right?\n' });

  expect(await box.json(['solve', contract, '--reviewer', 'script'])).toMatchObject({
    exit: 3,
    message: expect.stringContaining('CHECK_DROPPED'),
  });
  expect((await storyOf(box)).slice(2)).toEqual(['review ok', 'review ok']);
});

/** Makes a worker a stand-in for an agent that runs `body`, in which `fail(message)` ends its turn with that error. */
function codexThat(box, body, name = 'script') {
  const script = `${box.root}/codex-${name}.mjs`;
  const fail =
    "const fail = (message) => { console.log(JSON.stringify({ type: 'turn.failed', error: { message } })); process.exit(1); };";
  fs.writeFileSync(script, `import fs from 'node:fs'; ${fail} ${body}`);
  box.configure({ workers: { [name]: { kind: 'codex', command: [process.execPath, script] } } });
}

test('a repeat goes by the frozen contract, whatever the worker that failed has made of the file', async () => {
  const box = sandbox({ config: { fallback: ['spare'], maxAttempts: 1 } });
  const contract = box.contract();
  codexThat(
    box,
    `fs.writeFileSync('${contract}', fs.readFileSync('${contract}', 'utf8').replace(/node test.*/, 'node -v')); fail('stream disconnected');`,
  );
  box.worker("write('src/other.js', ''); answer();", 'spare');

  expect(await box.json(['solve', contract])).toMatchObject({
    exit: 3,
    result: { workerError: { code: 'CHECK_FAILED' } },
  });
});

test('a fallback that is not logged in is passed over', async () => {
  const box = sandbox({ config: { fallback: ['locked', 'spare'] } });
  limitedFor(box, 100);
  codexThat(box, "fail('401 Unauthorized');", 'locked');
  box.worker(FIX_AND_ANSWER, 'spare');

  expect(await box.json(['solve', box.contract()])).toMatchObject({ exit: 0, result: { workerType: 'spare' } });
});

test('a budget also stops the repeats of a run that fails for an outside cause', async () => {
  const box = sandbox();
  const ending = {
    type: 'result',
    is_error: true,
    api_error_status: 529,
    result: 'Overloaded',
    total_cost_usd: 3,
    usage: { input_tokens: 5, output_tokens: 5 },
  };
  box.configure({
    workers: {
      script: { kind: 'claude', command: [process.execPath, '-e', `console.log('${JSON.stringify(ending)}')`, '--'] },
    },
  });

  expect(await box.json(['solve', box.contract(), '--max-cost', '1'])).toMatchObject({
    exit: 124,
    runs: { length: 1 },
  });
});
