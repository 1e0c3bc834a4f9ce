import { expect, test } from 'vitest';
import { codesOf, FIX } from '../support/sandbox.js';
import { standIn } from './stand-ins.js';

const RESUME = { session_id: 'old', session_reason: 'It knows the code.' };
const refuses = (message) => `console.error(${JSON.stringify(message)}); process.exit(1);`;

test.each([
  ['codex', refuses('Error: thread/resume failed: no rollout found for thread id old')],
  ['claude', `fail('No conversation found with session ID: old'); process.exit(1);`],
  ['gemini', refuses('Error resuming session: No previous sessions found for this project.')],
  ['opencode', 'await hang();'],
  ['agy', `begin('new'); ${FIX} finish(FIXED); process.exit(0);`],
  ['plain', refuses('Session old not found')],
])('a conversation that %s has lost gives a fresh start, which the result discloses', async (kind, whenResumed) => {
  const box = standIn(
    kind,
    `if (args.includes('old') || process.env.AGENTCTL_SESSION_ID) { ${whenResumed} }
     begin('new'); ${FIX} ${kind === 'plain' ? 'print' : 'finish'}(FIXED);`,
  );

  const result = await box.run(RESUME);

  expect(result).toMatchObject({ status: 'SUCCESS', sessionId: 'new', attempt: 1 });
  expect(result.warnings).toEqual([{ code: 'SESSION_NOT_RESUMED', message: expect.stringContaining('old') }]);
});

test('there is only one fresh start', async () => {
  const box = standIn('codex', `fs.appendFileSync('src/starts', 'x'); ${refuses('No session found')}`);

  expect((await box.run(RESUME)).workerError.code).toBe('WORKER_SETUP');
  expect(box.read('src/starts')).toBe('xx');
});

test('a fresh start gets only the time that is left', async () => {
  const box = standIn(
    'agy',
    `if (args.includes('old')) setTimeout(() => { ${refuses('conversation not found')} }, 2000);
     else signal('limit', valueOf('--print-timeout'));`,
  );

  await box.run({ ...RESUME, timeout_seconds: 100 });

  expect(Number.parseInt(await box.signalled('limit'), 10)).toBeLessThanOrEqual(98);
});

test("a crash in the resumed conversation gives no fresh start, whatever a tool's last words were", async () => {
  const box = standIn('codex', `fs.appendFileSync('src/starts', 'x'); begin('old'); ${refuses('Session not found')}`);

  const result = await box.run(RESUME);

  expect(result.workerError.code).toBe('WORKER_CRASHED');
  expect(codesOf(result.warnings)).not.toContain('SESSION_NOT_RESUMED');
  expect(box.read('src/starts')).toBe('x');
});

test("after a timeout of unknown usage, the whole conversation's tokens are not put down to the retry", async () => {
  const box = standIn(
    'codex',
    `begin(); if (attempt === 1) await hang();
     ${FIX} finish(FIXED, { input_tokens: 9000, output_tokens: 900 });`,
  );
  const first = await box.run({ timeout_seconds: 3 });

  expect(await box.json(['retry', first.runId, '--dispatch', '--wait'])).toMatchObject({
    status: 'SUCCESS',
    sessionId: 's1',
    tokenUsage: { input: null, output: null, total: null },
  });
});

test('a resumed review works at the path where its conversation began, in a new copy', async () => {
  const box = standIn(
    'plain',
    `begin(); report({ summary: process.cwd(), report: fs.readFileSync('README.md', 'utf8') });`,
  );
  const first = await box.run({ task_type: 'review' });
  box.write('README.md', 'Changed since.');

  const second = await box.run({ task_type: 'review', ...RESUME, session_id: 's1' });

  expect(second).toMatchObject({ summary: first.summary, report: 'Changed since.' });
  expect(box.has(first.summary)).toBe(false);
});
