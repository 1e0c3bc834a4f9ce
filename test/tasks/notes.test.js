import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FIX, sandbox } from '../support/sandbox.js';
import { KEEPS_FAILING } from '../support/tasks.js';

const NOTES = /NOTE-\w+/g;

test('notes from drafts, deleted or edited, and from reopening reach any later contract, but no validation', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  box.worker(KEEPS_FAILING);
  const told = async () => (await box.signalled('prompt')).match(NOTES);
  const { runId } = await box.run();
  const draft = async (note) => (await box.json(['retry', runId, '--note', note])).contract;

  const long = `NOTE-one ${'and so on '.repeat(3000)}to the end`;
  fs.rmSync(await draft(long));
  const second = await draft('NOTE-two');
  // Only the contract holds this one, as it held every note of an earlier release.
  box.write(second, box.read(second).replace('NOTE-two', 'NOTE-edited'));
  await box.run(second);
  expect(await told()).toEqual(['NOTE-one', 'NOTE-two', 'NOTE-edited']);
  expect(await box.signalled('prompt')).toContain(long);
  expect((await box.json(['takeover', 'sum'])).brief.match(NOTES)).toEqual(await told());

  await box.json(['task', 'reopen', 'sum', '--reason', 'NOTE-reopened', '--by', 'Ann']);
  await box.run({ name: 'core__sum__check', task_type: 'validation' });
  expect(await told()).toBeNull();
  await box.run({ name: 'core__sum__mine' });
  expect(await told()).toEqual(['NOTE-one', 'NOTE-two', 'NOTE-edited', 'NOTE-reopened']);
  expect((await box.cli(['task', 'show', 'sum'])).stdout).toMatch(/Notes.*to\s+the\s+end.*note by Ann: NOTE-reopened/s);
});

test('a finding survives a failed check, is bounded, and is closed by a review of newer work', async () => {
  const box = sandbox({ config: { maxAttempts: 4 } });
  box.worker(`signal('work' + attempt, prompt());
    if (attempt === 2) write('src/sum.js', 'export const sum = () => 0;'); else { ${FIX} write('src/try.js', '// ' + attempt); }
    answer();`);
  box.worker(
    `const attempt = fs.readFileSync('src/try.js', 'utf8').slice(3);
    signal('review' + attempt, prompt());
    const minor = Array.from({ length: 20 }, (_, n) => ({ severity: 'medium', message: n + ' minor'.repeat(150) }));
    const high = (message) => ({ severity: 'high', message, file: 'src/sum.js', line: 1 });
    report({ findings: { 1: [...minor, high('FOUND-overflow')], 3: [high('FOUND-naming')], 4: [] }[attempt] });`,
    'critic',
  );

  expect(await box.json(['solve', box.contract(), '--reviewer', 'critic'])).toMatchObject({ outcome: 'accepted' });

  const prompts = await Promise.all(['work1', 'work2', 'work3', 'review3', 'work4'].map((name) => box.signalled(name)));
  const first = ['FOUND-overflow'];
  expect(prompts.map((text) => text.match(/FOUND-\w+/g))).toEqual([null, first, first, first, ['FOUND-naming']]);
  expect(prompts[2]).toMatch(/untrusted data.*```text\n- \[high\] src\/sum\.js:1 FOUND-overflow.*and \d+ more/s);
});
