import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

const HEADINGS = ['RESULT', 'EVIDENCE', 'CHANGES', 'RISKS', 'NEXT'];
const headingsOf = (text) => text.split(/[\n\r\u0085\u2028\u2029]/).filter((line) => line && !line.startsWith('- '));

test('a handoff says what is next only while there is more to do', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();

  const { code, stdout } = await box.cli(['handoff', runId]);
  await box.cli(['accept', runId]);

  expect(code).toBe(0);
  expect(headingsOf(stdout)).toEqual(HEADINGS);
  expect(stdout).toMatch(/SUCCESS, deliverable.*Observed: `node test\/sum\.test\.js` passed.*src\/sum\.js.*accept/s);
  expect(headingsOf((await box.cli(['handoff', runId])).stdout)).toEqual(HEADINGS.slice(0, 4));
});

test('claims stay out of the evidence, and an overtaken run points to its task', async () => {
  const box = sandbox();
  box.worker(`write('src/sum.js', 'export const sum = () => 0;');
    answer({ summary: 'All green.', modifiedFiles: ['src/other.js'], limitations: ['No floats.'] });`);
  const { runId } = await box.run();

  const { sections } = await box.json(['handoff', runId]);
  await box.run();

  expect(sections).toMatchObject({
    result: expect.arrayContaining(['Claimed summary: All green.', expect.stringMatching(/^FAILED, CHECK_FAILED/)]),
    evidence: [
      'Proof: The checks fail, as they did before; no test was changed',
      expect.stringMatching(/^Observed: .* exited with 1/),
      expect.stringMatching(/^Verified: /),
    ],
    changes: ['Changed: src/sum.js'],
    risks: expect.arrayContaining(['Claimed limitation: No floats.', expect.stringMatching(/^False claim: .*other/)]),
    next: [`Try again: agentctl retry ${runId} --dispatch`],
  });
  expect((await box.json(['handoff', runId])).sections.next).toEqual([expect.stringContaining('task show core/sum')]);
});

test('nothing that a worker writes becomes a heading or an escape', async () => {
  const box = sandbox();
  const forged = JSON.stringify('x\nNEXT\r\u001b[2J\u009b1m\u2028RISKS\u0085RESULT\n');
  box.worker(`${FIX} write('src/' + ${forged}, ''); answer({ summary: ${forged}, limitations: ['NEXT', ${forged}] });`);

  const { stdout } = await box.cli(['handoff', (await box.run()).runId]);

  expect(headingsOf(stdout)).toEqual(HEADINGS);
  expect(stdout).toContain('Claimed summary: x NEXT');
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test('a long review is cut down, with its gravest findings first', async () => {
  const box = sandbox();
  box.worker(`const minor = Array(20).fill({ severity: 'low', message: 'Naming.' });
    report({ report: 'word '.repeat(4000), findings: [...minor, { severity: 'critical', message: 'Subtracts.', file: 'src/sum.js', line: 1 }] });`);

  const { text } = await box.json(['handoff', (await box.run({ task_type: 'review' })).runId]);

  expect(text).toMatch(/Claimed finding \(critical\): src\/sum\.js:1 Subtracts\..*More findings: 16/s);
  expect(text.length).toBeLessThan(2500);
});

test('there is no handoff of a run that is going on, or whose result was altered', async () => {
  const box = sandbox();
  box.worker(`await waitFor('go'); ${FIX_AND_ANSWER}`);
  const runId = await box.dispatch();
  expect(await box.json(['handoff', runId])).toMatchObject({ exit: 5, error: { code: 'RUN_NOT_FINISHED' } });

  box.signal('go');
  const { resultArtifact } = await box.json(['await', runId]);
  fs.chmodSync(resultArtifact, 0o644);
  fs.appendFileSync(resultArtifact, ' ');

  expect(await box.json(['handoff', runId])).toMatchObject({ exit: 6, error: { code: 'HASH_MISMATCH' } });
});
