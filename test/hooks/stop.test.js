import { expect, test } from 'vitest';
import { codesOf, FIX, SUM_CHECK, sandbox } from '../support/sandbox.js';
import { STOP_HOOK } from './support.js';

const DONE = "answer({ modifiedFiles: ['src/sum.js'] });";

/** Runs a worker that adds what `stop()` tells it to `replies`. */
async function runWith(box, body, contract, options) {
  box.worker(`${STOP_HOOK} const replies = []; ${body} signal('replies', JSON.stringify(replies)); ${DONE}`);
  const result = await box.run(contract, [], options);
  return { result, replies: JSON.parse(await box.signalled('replies')) };
}

test('a failing check sends the worker back with its output fenced and redacted, until it passes', async () => {
  const verify = [`node -e 'console.log("\`\`\`", process.env.SHOP_API_KEY)' && ${SUM_CHECK}`];
  const body = `replies.push(await stop()); ${FIX} replies.push(await stop());`;
  const env = { SHOP_API_KEY: 'a-dummy-secret-value-123' };
  const { result, replies } = await runWith(sandbox(), body, { verify }, { env });

  expect(replies).toEqual([expect.stringMatching(/exited with 1.*````text\n``` .*2 \+ 3 is not 5/s), null]);
  expect(replies[0]).not.toContain(env.SHOP_API_KEY);
  expect(result.status).toBe('SUCCESS');
});

test('the worker is sent back a bounded number of times, and two hooks at once count as one', async () => {
  const body = `for (let turn = 0; turn < 3; turn++) replies.push((await Promise.all([stop(), stop()])).filter(Boolean).length);`;
  const { result, replies } = await runWith(sandbox(), body, { verify: [`sleep 2; ${SUM_CHECK}`] });

  expect(replies).toEqual([1, 1, 0]);
  expect(result.workerError.code).toBe('CHECK_FAILED');
});

test('a worker that gives up, or whose check needs a missing program, is let go', async () => {
  const blocked = `replies.push(await stop({ last_assistant_message: '{"status": "blocked"}' }));`;
  expect((await runWith(sandbox(), blocked)).replies).toEqual([null]);

  const missing = await runWith(sandbox(), 'replies.push(await stop());', { verify: ['no-such-program'] });
  expect(missing.replies).toEqual([null]);
});

test("what the hook's checks write is listed as theirs, over several rounds", async () => {
  const verify = [`echo ran >> report.txt; echo ran >> README.md; ${SUM_CHECK}`];
  const box = sandbox();
  const { result } = await runWith(box, `await stop(); ${FIX} await stop(); await stop();`, { verify });

  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/sum.js'], violations: [] });
  expect(result.checkModifiedFiles).toEqual(['README.md', 'report.txt']);
  expect(codesOf(result.warnings)).toContain('CHECK_CHANGED_FILES');
  // Twice for the hook, which does not check an unchanged workspace again, and once for the verdict.
  expect(box.read('report.txt')).toBe('ran\n'.repeat(3));
});

test('a check that rewrites a file launders no edit by the worker, before it or after it', async () => {
  const verify = ['echo ran >> README.md; echo ran > report.txt; echo ran > other.txt'];
  const body = `${FIX} write('README.md', 'mine'); await stop(); write('report.txt', 'mine');`;
  const { result } = await runWith(sandbox(), body, { verify });

  expect(result.violations.map(({ path }) => path)).toEqual(['README.md', 'report.txt']);
  expect(result.checkModifiedFiles).toEqual(['README.md', 'other.txt']);
});

test("a run that is cancelled during the hook's check does not blame the worker for it", async () => {
  const box = sandbox();
  box.worker(`${STOP_HOOK} ${FIX} await stop();`);
  const runId = await box.dispatch({ verify: ['echo ran > report.txt; touch "$SIGNALS/checking"; sleep 600'] });
  await box.signalled('checking');
  await box.cli(['cancel', runId]);

  expect(await box.json(['await', runId])).toMatchObject({ violations: [], checkModifiedFiles: ['report.txt'] });
});

test('waiting for the hook is not idleness', async () => {
  const box = sandbox({ config: { idleSeconds: 3 } });
  const verify = ['test -f "$SIGNALS/replies" || sleep 5'];
  const { result } = await runWith(box, `${FIX} console.log('stopping'); await stop();`, { verify });

  expect(result.status).toBe('SUCCESS');
});
