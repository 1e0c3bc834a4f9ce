import { expect, test } from 'vitest';
import { FIX } from '../support/sandbox.js';
import { standIn } from './stand-ins.js';

const TIMED_OUT = { status: 'TIMEOUT', workerError: { code: 'DEADLINE' }, exit: 124 };
const AT_ITS_LIMIT = `begin(); await new Promise((done) => setTimeout(done, parseInt(valueOf('--print-timeout')) * 1000));`;

test('it gets its flags, a schema for the answer, and the prompt as one message', async () => {
  const box = standIn(
    'agy',
    `const schema = JSON.parse(fs.readFileSync(valueOf('--json-schema'), 'utf8'));
     signal(taskType, JSON.stringify({ line: args.join(' '), schema, input: JSON.parse(prompt()) }));`,
  );
  await box.run({ timeout_seconds: 77 });
  await box.run({ task_type: 'review' });

  const writing = JSON.parse(await box.signalled('implementation'));
  const reading = JSON.parse(await box.signalled('review'));

  expect(writing.line).toContain(`--dangerously-skip-permissions --add-dir ${box.repo} --print-timeout 77s`);
  expect(writing.input).toEqual({ event: 'user', message: { content: expect.stringContaining('Make it add.') } });
  expect(writing.schema.required).toContain('modifiedFiles');
  expect(reading.line).toContain('--mode accept-edits');
  expect(reading.schema.required).toContain('report');
});

test('a contract that is too long for a message reaches it whole, in a folder that it may read', async () => {
  const box = standIn(
    'agy',
    `const file = /in the file (.+)\\. Read/.exec(JSON.parse(prompt()).message.content)[1];
     const mayRead = args.some((folder, at) => args[at - 1] === '--add-dir' && file.startsWith(folder));
     signal('task', mayRead && fs.readFileSync(file, 'utf8'));`,
  );
  const body = `# Long\n${'A line of the task.\n'.repeat(12_000)}The end.`;

  await box.run({ body });

  expect((await box.signalled('task')).includes(body)).toBe(true);
});

test('its single object is read, even when spread over many lines', async () => {
  const box = standIn(
    'agy',
    `${FIX} const usage = { input_tokens: 5, output_tokens: 2 };
     console.log(JSON.stringify({ conversation_id: 'c1', status: 'SUCCESS', structured_output: FIXED, usage }, null, 2));`,
  );

  expect(await box.run()).toMatchObject({ status: 'SUCCESS', sessionId: 'c1', tokenUsage: { total: 7 } });
});

test('exit 0 and SUCCESS with a denied tool and no answer is PERMISSION_DENIED', async () => {
  const result = await standIn('agy', `begin(); result({ denied_actions: [{ action: 'command' }] });`).run();

  expect(result).toMatchObject({ exitCode: 0, workerError: { code: 'PERMISSION_DENIED' }, attemptCounted: false });
});

test.each([
  ['a reason', `result({ finished_reason: 'print_timeout' }); process.exit(3);`],
  ['an error', `fail('timeout waiting for response'); process.exit(1);`],
  ['a status', `result({ status: 'TIMEOUT' });`],
  ['a line on standard error', `console.error('Error: timeout waiting for response');`],
])('its own timeout is a TIMEOUT when labelled by %s', async (_, ending) => {
  expect(await standIn('agy', `begin(); ${ending}`).run()).toMatchObject(TIMED_OUT);
});

test.each([
  ['exits', ''],
  ['stays', 'await hang();'],
])('a SUCCESS at its own deadline is a TIMEOUT when it then %s', async (_, rest) => {
  const box = standIn('agy', `${AT_ITS_LIMIT} ${FIX} finish(FIXED); ${rest}`, { graceSeconds: 60 });

  expect(await box.run({ timeout_seconds: 1 })).toMatchObject(TIMED_OUT);
});

test('it has graceSeconds past its own deadline to report, and is stopped after them', async () => {
  const late = `setTimeout(() => result({ usage: { input_tokens: 5, output_tokens: 2 } }), 1000);`;
  const reporting = standIn('agy', `${AT_ITS_LIMIT} ${late}`, { graceSeconds: 60 });
  const stuck = standIn('agy', 'await hang();');

  expect(await reporting.run({ timeout_seconds: 1 })).toMatchObject({ ...TIMED_OUT, tokenUsage: { total: 7 } });
  expect(await stuck.run({ timeout_seconds: 1 })).toMatchObject(TIMED_OUT);
});
