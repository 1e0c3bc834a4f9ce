import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';
import { SUM_FILES } from '../../support/sandbox.js';

test('by default a task waits for one approval, which is on the record and covers the merge', async () => {
  const box = pipelineBox({ pipeline: { approval: undefined }, review: "verdict = finding('medium');" });
  await box.add('a');

  expect(await box.go()).toMatchObject({
    exit: 3,
    deliveryStatus: 'pending_review',
    attention: [{ kind: 'approval' }],
  });
  expect(box.heard('a', 'review', 1)).toMatch(/Do a\.[\s\S]*\+a1/);
  await box.pipeline('request-changes', 'a', 'Say it twice.');
  await box.go();
  expect(box.heard('a', 'implementation', 2)).toContain('Say it twice.');

  await box.pipeline('approve', 'a', '--reason', 'Read it.', '--by', 'Kim');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect((await box.show('a')).notes.at(-1)).toMatchObject({
    action: 'approve',
    by: 'Kim',
    via: 'cli',
    text: 'Read it.',
  });
  expect((await box.journeys()).a.slice(-5)).toEqual([
    'review_passed',
    'approved',
    'pending_merge',
    'merging',
    'merged',
  ]);
  expect(await box.json(['task', 'show', 'a'])).toMatchObject({ state: 'accepted' });
});

test('an edit voids a review and an approval alike', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  const { worktree } = await box.show('a');

  box.write(`${worktree}/src/a.txt`, 'by hand');
  expect(await box.pipeline('approve', 'a')).toMatchObject({ exit: 3, error: { code: 'APPROVAL_VOID' } });
  await box.go();
  expect(box.heard('a', 'review', 2)).toContain('+by hand');

  await box.pipeline('approve', 'a');
  box.write(`${worktree}/src/a.txt`, 'slipped in');
  box.git('-C', worktree, 'commit', '--all', '--message=Later');
  expect(await box.go()).toMatchObject({ exit: 3, states: { a: 'review_passed' } });
  expect(box.heard('a', 'review', 3)).toContain('+slipped in');
  expect(box.has('src/a.txt')).toBe(false);
});

test('an invented severity counts as high, each revision has a fresh cap, and after five only a person can go on', {
  timeout: 240_000,
}, async () => {
  const box = pipelineBox({
    review: "verdict = finding('showstopper', 'Not like this.');",
    config: { maxAttempts: 1 },
  });
  await box.add('a');

  expect(await box.go()).toMatchObject({
    exit: 1,
    tasks: [{ status: 'failed', reason: expect.stringContaining('5 revisions') }],
  });
  expect(box.heard('a', 'implementation', 6)).toContain('Not like this.');
  expect(box.hasRun('a', 'implementation', 7)).toBe(false);

  // The work is kept, so it passes although this worker changes nothing.
  box.work('');
  box.review("if (!heard.includes('The finding is wrong.')) verdict = finding('high');");
  await box.pipeline('request-changes', 'a', 'The finding is wrong.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('a6');
});

test.each([
  ['is blocked', "verdict = { status: 'blocked', summary: 'Which spec?' };", 'Which spec?'],
  ['gives no usable answer', "console.log('LGTM'); process.exit();", 'No usable review'],
])('a reviewer that %s escalates, even when approval is automatic', async (_, review, reason) => {
  const box = pipelineBox({ review });
  await box.add('a');
  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ kind: 'escalation', reason: expect.stringContaining(reason) }],
  });
  expect(await box.pipeline('resolve', 'a')).toMatchObject({ exit: 2 });

  box.review('');
  await box.pipeline('resolve', 'a', 'review');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.hasRun('a', 'implementation', 2)).toBe(false);
});

test("a reviewer's usage limit is announced, and is no approval", async () => {
  const box = pipelineBox({
    review: `print({ type: 'turn.failed', error: { message: "You've hit your usage limit." } }); process.exit(1);`,
    config: { maxWaitSeconds: 0 },
  });
  box.configure({
    workers: { critic: { kind: 'codex', command: [process.execPath, `${box.root}/worker-critic.mjs`] } },
  });
  await box.add('a');

  expect(await box.go()).toMatchObject({
    exit: 3,
    tasks: [{ status: 'escalated', reason: expect.stringContaining('RATE_LIMIT') }],
  });
  expect(await box.events()).toContainEqual(
    expect.objectContaining({ event_type: 'system:rate_limit_warning', worker: 'critic' }),
  );
});

test('weakened tests wait for a reason, and are not held against the next task', async () => {
  const box = pipelineBox({
    files: { ...SUM_FILES, 'test/old.test.js': "test('old', () => assert(1));" },
    work: `${OWN_FILE} if (task === 'a') fs.rmSync('test/old.test.js');`,
    review: "if (task === 'b' && round === 1) verdict = { status: 'blocked' };",
  });
  await box.add(['a', { scope: ['src', 'test'] }], 'b');

  expect((await box.go()).tasks[0]).toMatchObject({
    status: 'escalated',
    reason: expect.stringMatching(/^TESTS_WEAKENED.*old/),
  });
  expect(await box.pipeline('approve', 'a')).toMatchObject({ exit: 3, error: { code: 'TESTS_WEAKENED' } });
  await box.pipeline('resolve', 'a', 'approve', '--reason', 'It was obsolete.');
  await box.go();

  await box.pipeline('resolve', 'b', 'request_changes', 'Once more.');
  expect(await box.go()).toMatchObject({ exit: 0 });
});

const QA = `
  if (taskType === 'implementation') { ${OWN_FILE} }
  if (taskType === 'testing') write('test/a.test.js', 'a2');`;
const AGREES = ['test ! -f test/a.test.js || grep -qf test/a.test.js src/a.txt'];

test('failed QA waits for a decision, and its tests are merged once a revision passes them', async () => {
  const box = pipelineBox({ pipeline: { qa: true }, work: QA });
  await box.add(['a', { verify: AGREES }]);

  for (const _ of [1, 2]) expect(await box.go()).toMatchObject({ exit: 3, states: { a: 'qa_failed' } });
  expect([box.hasRun('a', 'testing', 2), box.hasRun('a', 'validation', 2)]).toEqual([false, false]);

  await box.pipeline('request-changes', 'a', '--feedback', 'Make the new test pass.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('test/a.test.js')).toBe('a2');
  expect((await box.journeys()).a.join(' ')).toContain('re_executing qa_refining qa_testing qa_passed pending_review');
});

test.each([
  ['its failing tests', QA],
  ["a tester's edit of the source", `${QA} if (taskType === 'testing') write('src/a.txt', 'a2');`],
])('skipping QA merges the work without %s', async (_, work) => {
  const box = pipelineBox({ pipeline: { qa: true }, work });
  await box.add(['a', { verify: AGREES }]);
  expect((await box.go()).states).toEqual({ a: 'qa_failed' });

  await box.pipeline('skip-qa', 'a', '--reason', 'The test is wrong.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect([box.read('src/a.txt'), box.has('test/a.test.js')]).toEqual(['a1', false]);
});
