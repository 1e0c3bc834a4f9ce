import { expect, test } from 'vitest';
import { SUM_FILES, sandbox } from '../../support/sandbox.js';
import { DRAFT, planFiles, stepText } from './planning-support.js';

const reportOf = (...texts) =>
  `${texts.map((text, number) => `=== step ${number}: Part ${number} ===\n${text}`).join('')}=== end ===\n`;
const reporting = (report) => `report({ report: ${JSON.stringify(report)} });`;
const GOOD = reporting(`Here it is.\n${reportOf(stepText(), stepText('합계'))}That is all.`);
const plan = (box, ...args) => box.json(['phase', 'plan', 'sum', ...args]);

test('plan drafts outside phases/ and out of commits, and approve writes the three kinds of file and starts nothing', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'AGENTS.md': 'House rule.', 'plan.md': 'The broad plan.' } });
  box.worker(`signal('prompt', taskType + prompt()); write('src/sum.js', 'scribble'); ${GOOD}`, 'thinker');

  const planned = await plan(box, '--from', 'plan.md', '--worker', 'thinker');

  expect(planned).toMatchObject({ exit: 0, findings: [], steps: [{ step: 0, name: 'part-0' }, { step: 1 }] });
  expect(await box.signalled('prompt')).toMatch(/^researchYou are the architect.*The broad plan.*House rule/s);
  expect(box.git('status', '--short')).toBe('');

  expect(await box.json(['phase', 'approve', 'sum'])).toMatchObject({ exit: 0, outcome: 'approved' });
  expect(box.git('status', '--short', '--untracked-files', '--branch').split('\n')).toEqual([
    '## main',
    ...['index.json', 'sum/index.json', 'sum/step0.md', 'sum/step1.md'].map((file) => `?? phases/${file}`),
  ]);
  expect(box.read('phases/sum/step1.md')).toBe(stepText('합계'));
  expect(JSON.parse(box.read('phases/index.json'))).toEqual({ phases: [{ dir: 'sum', status: 'pending' }] });
  expect(JSON.parse(box.read('phases/sum/index.json'))).toMatchObject({ project: 'repo', phase: 'sum' });
  expect((await box.json(['status'])).runs).toHaveLength(1);
});

test("the example in the architect's prompt is a step that lint accepts", async () => {
  const box = sandbox();
  box.worker(`report({ report: /^=== step 0.*?(?=^=== step 1)/ms.exec(prompt())[0] });`);

  expect(await plan(box, 'Add')).toMatchObject({ exit: 0, findings: [], steps: [{ name: 'token-expiry' }] });
});

test.each([
  ['Just prose.', 'It has no line of the form'],
  [reportOf('# No commands\n'), 'NO_COMMANDS'],
])('a report that cannot be used gets one more run, which is told why: %j', async (report, reason) => {
  const box = sandbox();
  box.worker(`if (prompt().includes('${reason}')) { ${GOOD} } else ${reporting(report)}`);

  const planned = await plan(box, 'Add');
  expect([planned.exit, planned.runs.length, planned.steps.length]).toEqual([0, 2, 2]);
});

test('a draft that still has errors is kept for correcting, and cannot be approved', async () => {
  const box = sandbox();
  box.worker(reporting(reportOf('# No commands\n')));

  expect(await plan(box, 'Add')).toMatchObject({ exit: 1, next: 'agentctl phase lint sum' });
  expect(await box.json(['phase', 'approve', 'sum'])).toMatchObject({ exit: 2, error: { code: 'DRAFT_INVALID' } });
  expect(box.has('phases')).toBe(false);

  box.write(`${DRAFT}/step0.md`, stepText());
  expect((await box.cli(['phase', 'approve', 'sum'])).code).toBe(0);
});

test.each([
  [reporting('Just prose.'), 1, 'PLAN_UNREADABLE', 2],
  ["report({ status: 'blocked', summary: 'Which currency?' });", 3, 'NEEDS_INPUT', 1],
  ['process.exit(9);', 4, 'WORKER_CRASHED', 1],
])('planning that gives no steps leaves the earlier draft alone: %s', async (worker, exit, code, runs) => {
  const box = sandbox({ files: planFiles(DRAFT, [{ step: 0, text: 'Mine.' }]) });
  box.worker(worker);

  expect(await plan(box, 'Add')).toMatchObject({ exit, error: { code } });
  expect((await box.json(['status'])).runs).toHaveLength(runs);
  expect(box.read(`${DRAFT}/step0.md`)).toBe('Mine.');
});

test('planning again shows the architect the edited draft and the completed steps, and keeps the edits', async () => {
  const done = planFiles('phases/sum', [{ step: 7, status: 'completed', summary: 'Parser exists' }]);
  const box = sandbox({ files: { ...done, ...planFiles(DRAFT, [{ step: 8, text: 'My own words.' }]) } });
  box.worker(`signal('prompt', prompt()); ${GOOD}`);

  const { earlierDraft } = await plan(box, 'Split it');

  expect(await box.signalled('prompt')).toMatch(/My own words.*7 part-7: Parser exists/s);
  expect(box.read(`${earlierDraft}/step8.md`)).toBe('My own words.');
  expect(box.has(`${DRAFT}/step8.md`)).toBe(false);
});

test('after an interruption the same command takes up the same run', async () => {
  const box = sandbox();
  box.worker(`signal('started'); await waitFor('go'); ${GOOD}`);

  const first = box.start(['phase', 'plan', 'sum', 'Add']);
  await box.signalled('started');
  expect(await plan(box, 'Add')).toMatchObject({ exit: 3, error: { code: 'TASK_BUSY' } });
  first.child.kill('SIGKILL');
  await first.ended;
  box.signal('go');

  expect((await plan(box, 'Add')).exit).toBe(0);
  expect((await box.json(['status'])).runs).toHaveLength(1);
});

test('bad input starts nothing', async () => {
  const box = sandbox();
  const cases = [
    ['sum'],
    ['sum', '--from', 'no.md'],
    ['../up', 'Add'],
    ['two words', 'Add'],
    ['sum', 'Add', '--worker', 'none'],
  ];

  for (const args of cases) expect((await box.cli(['phase', 'plan', ...args])).code, args.join(' ')).toBe(2);
  expect((await box.json(['status'])).runs).toEqual([]);
  expect(box.has('.agentctl')).toBe(false);
});
