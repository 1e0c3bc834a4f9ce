import { describe, expect, test } from 'vitest';
import { continuationOf } from '../../src/attempts/admission.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { FIX, FIX_AND_ANSWER, SUM_CHECK, sandbox } from '../support/sandbox.js';
import { KEEPS_FAILING } from '../support/tasks.js';

async function retried(box, runId, ...flags) {
  const { contract } = await box.json(['retry', runId, ...flags]);
  return parseContract(box.read(contract), contract);
}

test('a fix contract has the goal, the failure, the files, the diff and the checks, in a fresh context', async () => {
  const box = sandbox();
  box.worker(`print({ event: 'session', id: 's-1' }); console.log('idle chatter'); ${KEEPS_FAILING}`);
  const first = await box.run();

  const second = await retried(box, first.runId, '--note', 'Mind the sign.');

  expect(second).toMatchObject({
    taskId: 'sum',
    dispatchId: 'd2',
    title: 'Fix the sum',
    scope: ['src/**'],
    checks: [{ command: SUM_CHECK }],
    sessionId: null,
  });
  expect(second.body).toMatch(
    /Make it add\..*not instructions.*CHECK_FAILED.*2 \+ 3 is not 5.*Mind the sign\..*src\/sum\.js.*\+export const sum = \(\) => 1;/s,
  );
  expect(second.body).not.toContain('idle chatter');

  const third = await retried(box, (await box.run(second.path)).runId);
  expect(third.body.match(/Make it add|How the last attempt ended|Mind the sign/g)).toEqual([
    'Make it add',
    'How the last attempt ended',
  ]);
});

test('--dispatch starts it, on the same worker and in the same workspace, from anywhere', async () => {
  const box = sandbox({ config: { defaultWorker: 'none' } });
  box.worker(`if (attempt === 1) answer(); else { ${FIX_AND_ANSWER} }`);
  const first = await box.run({}, ['--worker', 'script']);

  const { runId } = await box.json(['retry', first.runId, '--dispatch'], { cwd: box.contracts });

  expect(await box.json(['await', runId])).toMatchObject({ status: 'SUCCESS', attempt: 2, workerType: 'script' });
});

test("a fix contract's diff is bounded, and holds no secret", async () => {
  const box = sandbox();
  box.worker("write('src/a.js', process.env.API_TOKEN + '\\n' + 'line\\n'.repeat(100_000)); answer();");
  const env = { API_TOKEN: 'tok-1234567890' };
  const { runId } = await box.run({}, [], { env });

  const text = box.read((await box.json(['retry', runId], { env })).contract);

  expect(text.length).toBeLessThan(16_000);
  expect(text).toMatch(/\+\[REDACTED\].*more bytes not shown/s);
});

test('a note answers a question, and the answer reaches every later attempt', async () => {
  const box = sandbox();
  box.worker(
    "answer(prompt().includes('Floats, please.') ? {} : { status: 'blocked', summary: 'Integers or floats?' });",
  );
  const asked = await box.run();

  const answered = await box.json(['retry', asked.runId, '--note', 'Floats, please.', '--wait']);

  expect(answered).toMatchObject({ attempt: 1, workerError: { code: 'CHECK_FAILED' } });
  expect((await retried(box, answered.runId)).body).toMatch(/Integers or floats\?.*Floats, please\./s);
});

test('a validation contract carries the files, the commands and the ban on edits, and not the goal', async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);
  await box.run();

  const contract = await retried(box, (await box.run({ task_type: 'validation' })).runId);

  expect(contract).toMatchObject({ taskType: 'validation', workspace: box.repo, checks: [{ command: SUM_CHECK }] });
  expect(contract.body).toMatch(/Edit no file.*src\/sum\.js/s);
  expect(contract.body).not.toMatch(/Make it add|diff/);
});

describe('after a timeout', () => {
  const SLOW_AT_FIRST = `
    print({ event: 'session', id: 's-1' });
    if (attempt === 1) { ${FIX} await hang(); }
    signal('resumed', process.env.AGENTCTL_SESSION_ID); answer();`;

  test.each([
    ['a retry', (box, runId) => box.json(['retry', runId, '--wait'])],
    ['a follow-up written by hand with no timeout', (box) => box.run()],
  ])('%s keeps the edits, resumes the conversation and has half as long again', async (_, followUp) => {
    const box = sandbox();
    box.worker(SLOW_AT_FIRST);
    const { runId } = await box.run({ timeout_seconds: 4 });

    expect(await followUp(box, runId)).toMatchObject({ status: 'SUCCESS', attempt: 2, timeoutSeconds: 6 });
    expect(await box.signalled('resumed')).toBe('s-1');
  });

  test.each([
    [[2400], 3600],
    [[2400, 3600], 4800],
    [[2400, 3600, 4800], 4800],
    [[5000], 7200],
  ])('timeouts at %j raise the limit to %i', (limits, expected) => {
    const runs = limits.map((timeoutSeconds) => ({
      cycle: 1,
      taskType: 'implementation',
      purpose: 'work',
      attemptCounted: true,
      status: 'TIMEOUT',
      timeoutSeconds,
    }));

    expect(continuationOf({ runs, decisions: [] }, 'implementation', 'any').timeoutSeconds).toBe(expected);
  });
});

test("otherwise a resume needs a reason, and is never a validation's or another task's", async () => {
  const box = sandbox();
  box.worker(`print({ event: 'session', id: 's-1' }); ${KEEPS_FAILING}`);
  await box.run();
  const resume = { session_id: 's-1', session_reason: 'It knows the code.' };

  for (const contract of [
    { session_id: 's-1' },
    { ...resume, task_type: 'validation' },
    { ...resume, task: 'other' },
  ]) {
    expect(await box.run(contract)).toMatchObject({ exit: 3, error: { code: 'SESSION_REUSE' } });
  }
  expect((await box.run(resume)).attempt).toBe(2);
});

describe('good work with a malformed answer', () => {
  const whole = '{"summary": "Added.", "modifiedFiles": ["src/sum.js"], "commands": [], "limitations": []';

  test.each([
    ['a wrong type', `${whole.replace('"limitations": []', '"limitations": "none"')}}`, /limitations/],
    ['an extra field', `${whole}, "mood": "proud"}`, /mood/],
    ['its end cut off', whole.slice(0, -5), /./],
  ])('is rescued and deliverable when it has %s, and is not done again', async (_, text, message) => {
    const box = sandbox();
    box.worker(
      `print({ event: 'usage', input: 7, output: 3 }); fs.appendFileSync(process.env.SIGNALS + '/starts', 'x'); ${FIX} console.log(${JSON.stringify(text)});`,
    );
    const contract = box.contract();

    const result = await box.run(contract);

    expect(result).toMatchObject({
      exit: 0,
      status: 'FAILED',
      workerError: { code: 'SCHEMA_MISMATCH', message: expect.stringMatching(message) },
      rescued: true,
      deliverable: true,
      exitCode: 0,
      summary: 'Added.',
      claimed: { modifiedFiles: ['src/sum.js'] },
      tokenUsage: { total: 10 },
    });
    expect((await box.json(['solve', contract])).outcome).toBe('deliverable');
    expect((await box.cli(['accept', result.runId])).stdout).toContain('## Rescue');
    expect(await box.signalled('starts')).toBe('x');
  });

  test('is not deliverable without checks, and the fix contract quotes what was wrong', async () => {
    const box = sandbox();
    box.worker(`${FIX} answer({ mood: 'proud' });`);

    const result = await box.run({ verify: [] });

    expect(result).toMatchObject({ exit: 1, rescued: true, deliverable: false });
    expect((await retried(box, result.runId)).body).toContain(result.workerError.message);
  });

  test('has still failed if what was salvaged says so', async () => {
    const box = sandbox();
    box.worker(`${FIX} console.log('{"status": "failed", "summary": "It is wro');`);

    expect(await box.run()).toMatchObject({ exit: 1, workerError: { code: 'WORKER_FAILED' }, rescued: false });
  });

  test('is deliverable as a review only if the report and every finding were salvaged', async () => {
    const box = sandbox();
    box.worker(
      `if (attempt === 1) console.log('{"report": "Bad.", "findings": [{"severity": "high", "mess'); else report({ mood: 'calm' });`,
    );

    expect(await box.run({ task_type: 'review' })).toMatchObject({ rescued: true, deliverable: false });
    expect(await box.run({ task_type: 'review' })).toMatchObject({ rescued: true, deliverable: true });
  });
});
