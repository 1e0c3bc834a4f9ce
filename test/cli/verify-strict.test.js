import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { codesOf, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

const strict = (box, ...args) => box.json(['verify-hash', '--strict', ...args]);

test('verify-hash says so when there is nothing to verify, which only --strict takes for a failure', async () => {
  const box = sandbox();

  expect(await box.cli(['verify-hash'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Nothing was verified/),
  });
  const json = await box.json(['verify-hash']);
  expect(json).toMatchObject({ exit: 0, ok: true, verified: 0 });
  expect(codesOf(json.warnings)).toEqual(['NOTHING_VERIFIED']);
  expect(await strict(box)).toMatchObject({ exit: 6, ok: false, error: { code: 'NOTHING_VERIFIED' } });
});

test("--strict wants each task's latest run to be deliverable and current", async () => {
  const box = sandbox();
  box.worker(`if (attempt === 1) answer(); else { ${FIX_AND_ANSWER} }`);
  const failed = await box.run();
  expect(await strict(box)).toMatchObject({ exit: 1, problems: [{ task: 'core/sum', code: 'NOT_DELIVERABLE' }] });

  const { runId } = await box.run();
  expect(await strict(box)).toMatchObject({ exit: 0, verified: 2, problems: [] });
  expect(await strict(box, failed.runId)).toMatchObject({ exit: 1, ok: false });

  box.write('README.md', '# Edited\n');
  expect(await strict(box)).toMatchObject({ exit: 1, error: { code: 'STALE_RESULT' } });
  expect(await box.json(['verify-hash'])).toMatchObject({ exit: 0 });
  const refusal = await (await connect(box)).refusal('verify_hashes', { runId, strict: true });
  expect(refusal).toMatchObject({ code: 'STALE_RESULT' });

  await box.json(['accept', runId]);
  box.write('README.md', '# Edited again\n');
  expect(await strict(box)).toMatchObject({ exit: 0 });
  box.write('src/sum.js', '');
  expect(await strict(box)).toMatchObject({ exit: 1, error: { code: 'STALE_RESULT' } });
});

test("in a clone, --strict wants the task's patch to be in the files", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  await box.run({ folder: box.path('tasks') });
  box.commit();
  box.git('clone', '--quiet', '.', '../clone');
  const inClone = () =>
    box.json(['verify-hash', '--strict'], { cwd: box.path('../clone'), env: { AGENTCTL_HOME: box.path('../other') } });

  expect(await inClone()).toMatchObject({ exit: 0, verified: 1 });
  box.write('../clone/src/sum.js', 'export const sum = () => 5;\n');
  expect(await inClone()).toMatchObject({ exit: 1, error: { code: 'STALE_RESULT' } });
});
