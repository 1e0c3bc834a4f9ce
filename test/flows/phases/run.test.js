import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { COMPLETED, commitsOf, DO_STEP, INDEX, planned, stepFile } from '../../support/phases.js';

const STAMP = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4}$/);

test('a plan runs step by step on its branch, with two commits a step, and a second run adds nothing', async () => {
  const box = planned({
    before: "print({ event: 'usage', input: 1, output: 1, costUsd: 0.25 });",
    files: { 'AGENTS.md': 'Be brief.', 'PLAN.md': 'The broad plan.' },
  });

  const { code, stderr } = await box.cli(['phase', 'run', 'mvp']);

  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('HOOKS_INACTIVE') });
  expect(box.git('branch', '--show-current')).toBe('feat-mvp');
  expect(box.subjects()).toEqual([...commitsOf(0, 1), COMPLETED]);
  expect([4, 3].map((back) => box.git('show', '--format=', '--name-only', `HEAD~${back}`))).toEqual([
    'src/0.txt',
    INDEX,
  ]);
  expect(box.git('status', '--short')).toBe('');
  expect(box.index()).toMatchObject({
    project: 'Demo',
    completed_at: STAMP,
    steps: [{ status: 'completed', summary: 'Wrote 0.', started_at: STAMP, completed_at: STAMP }, {}],
  });
  expect(JSON.parse(box.read('phases/index.json')).phases).toEqual([
    { dir: 'mvp', status: 'completed', completed_at: STAMP },
  ]);

  const prompt = await box.signalled('prompt1');
  expect(prompt).toMatch(/Write src\/1\.txt.*Step 0 \(part-0\): Wrote 0\..*Be brief\./s);
  expect(prompt).not.toMatch(/Write src\/0|The broad plan/);

  expect(await box.json(['phase', 'status', 'mvp'])).toMatchObject({
    status: 'completed',
    steps: [
      { step: 0, name: 'part-0', status: 'completed', attempts: 1, spending: { tokenUsage: { costUsd: 0.25 } } },
      {},
    ],
  });
  expect((await box.runPhase()).exit).toBe(0);
  expect([box.subjects().length, box.starts()]).toEqual([5, '01']);
});

test("a worker's word is not enough: three attempts, each told the last failure, then error, and no later step", async () => {
  const box = planned({
    work: "write('src/0.txt', 'wrong ' + attempt); editIndex((_, step) => { step.status = 'completed'; });",
  });

  expect(await box.runPhase()).toMatchObject({ exit: 1, status: 'error' });

  expect(box.index().steps).toMatchObject([
    { status: 'error', error_message: expect.stringContaining('CHECK_FAILED'), failed_at: STAMP },
    { status: 'pending' },
  ]);
  expect(await box.signalled('prompt0')).toMatch(/How the last attempt ended.*CHECK_FAILED/s);
  expect((await box.runPhase()).exit).toBe(1);
  expect([box.starts(), box.subjects()]).toEqual(['000', []]);
});

test("the whole project's validation must pass too, also one that the step has only just brought", async () => {
  const box = planned({
    steps: 1,
    before: `write('.harness/config.json', '{"test": "grep ready README.md"}'); if (attempt === 2) write('README.md', 'ready');`,
  });

  expect((await box.runPhase()).exit).toBe(0);
  expect(box.starts()).toBe('00');
  expect(await box.signalled('prompt0')).toMatch(/CHECK_FAILED: `grep ready/);
});

test('a step with nothing to check says so loudly', async () => {
  const box = planned({ steps: 1, files: { 'phases/mvp/step0.md': 'Write src/0.txt.' } });

  expect(await box.cli(['phase', 'run', 'mvp'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('STEP 0 HAS NOTHING TO CHECK'),
  });
});

test('`{run_dir}` is a folder that the step has made, and the phase waits after a checkpoint', async () => {
  const gated = { step: 0, status: 'pending', checkpoint: 'CP-1', success_metric: 'test -f runs/{run_dir}/score' };
  const box = planned({
    before: "if (attempt === 2) write('runs/new/score', '1');",
    files: { [INDEX]: JSON.stringify({ steps: [gated, { step: 1, status: 'pending' }] }), 'runs/old/score': '1' },
  });
  box.addTools(['find', 'head', 'ls']);
  fs.utimesSync(box.path('runs/old'), 1e9, 1e9);

  expect(await box.runPhase()).toMatchObject({ exit: 3, message: expect.stringContaining('Step 0 is a checkpoint') });
  expect([box.starts(), box.statuses()]).toEqual(['00', ['completed', 'blocked']]);

  await box.cli(['phase', 'retry', 'mvp']);
  expect((await box.runPhase()).exit).toBe(0);
});

test('a worker may report in the index alone', async () => {
  const box = planned({
    work: `if (number === '0') write('src/0.txt', 'done');
      editIndex((_, step) => Object.assign(step, number === '0' ? { status: 'completed', summary: '완료.' } : { status: 'blocked', blocked_reason: 'No API key.' }));`,
  });

  expect((await box.runPhase()).exit).toBe(3);
  expect(box.index().steps).toMatchObject([
    { status: 'completed', summary: '완료.' },
    { status: 'blocked', blocked_reason: 'No API key.', blocked_at: STAMP },
  ]);
  expect(box.starts()).toBe('01');
});

test.each([
  ["an executor's field", "editIndex((_, step) => { step.completed_at = 'now'; });"],
  ['another step', "editIndex((index) => { index.steps[1].status = 'completed'; });"],
  ['a step file', "write('phases/mvp/step1.md', 'Nothing to do.');"],
  ['the whole plan', "fs.rmSync('phases', { recursive: true });"],
])('a change to %s is put back and fails the attempt', async (_, meddle) => {
  const box = planned({ before: `if (number === '0' && attempt === 1) { ${meddle} }` });

  expect((await box.runPhase()).exit).toBe(0);

  expect(box.starts()).toBe('001');
  expect(await box.signalled('prompt0')).toContain('STATE_INVALID');
  expect(box.read('phases/mvp/step1.md')).toBe(stepFile(1));
});

test('a blocked step stops the phase at once; a retry goes on the record, and its note to the worker', async () => {
  const box = planned({
    work: `if (number === '0' && !text.includes('Use the test key.')) answer({ status: 'blocked', summary: 'Which key?' }); else { ${DO_STEP} }`,
  });

  expect(await box.runPhase()).toMatchObject({ exit: 3, message: expect.stringContaining('Which key?') });
  await box.json(['phase', 'retry', 'mvp', '--note', 'Use the test key.']);

  expect(box.index().steps[0]).not.toHaveProperty('blocked_reason');
  expect((await box.runPhase()).exit).toBe(0);
  expect((await box.json(['task', 'show', 'mvp-step0'])).decisions).toContainEqual(
    expect.objectContaining({ kind: 'reopened', note: 'Use the test key.' }),
  );
});

test('a worker is told how to report a step that contradicts a contract, and its report blocks the phase', async () => {
  const summary = 'needs-upstream-decision: the approved API has no such field.';
  const box = planned({ work: `answer({ status: 'blocked', summary: '${summary}' });` });

  expect((await box.runPhase()).exit).toBe(3);

  expect(await box.signalled('prompt0')).toMatch(/contradicts an approved contract.*`needs-upstream-decision:`/s);
  expect(box.index().steps[0].blocked_reason).toMatch(/^needs-upstream-decision: the approved API/);
  expect(box.statuses()).toEqual(['blocked', 'pending']);
  expect(box.starts()).toBe('0');
});

test('a missing step file needs an upstream decision', async () => {
  const box = planned();
  box.git('rm', '--quiet', 'phases/mvp/step0.md');

  expect((await box.runPhase()).exit).toBe(3);
  expect(box.index().steps[0].blocked_reason).toMatch(/^needs-upstream-decision/);
  expect(box.starts()).toBe('');
});

test('a step that is set back to pending by hand is done again', async () => {
  const box = planned({
    steps: 1,
    before: "write('src/count.txt', fs.readFileSync(process.env.SIGNALS + '/starts'));",
  });
  await box.runPhase();
  box.write(INDEX, box.read(INDEX).replace('"completed"', '"pending"'));

  expect((await box.runPhase()).exit).toBe(0);
  expect(box.git('show', 'HEAD:src/count.txt')).toBe('00');
  expect(box.git('status', '--short')).toBe('');
});

test('without the proof, weakened tests are not committed until somebody has acknowledged them', async () => {
  const box = planned({
    config: { proof: false },
    steps: 1,
    files: { 'test/old.test.js': 'assert(old());' },
    before: "fs.rmSync('test/old.test.js');",
  });

  const { steps } = await box.runPhase();
  expect(steps[0]).toMatchObject({ status: 'blocked', detail: expect.stringContaining('TESTS_WEAKENED') });
  expect(box.subjects()).toEqual([]);

  await box.json(['accept', steps[0].runId, '--note', 'It tested what is gone.']);
  await box.json(['phase', 'retry', 'mvp']);
  expect((await box.runPhase()).exit).toBe(0);
  expect([box.starts(), box.git('ls-files', 'test')]).toEqual(['0', '']);
});

test('a worker that is not installed leaves the step pending, with no attempt used', async () => {
  const box = planned();

  expect(await box.runPhase('--worker', 'codex')).toMatchObject({ exit: 4, error: { code: 'WORKER_NOT_FOUND' } });
  expect((await box.runPhase()).steps).toMatchObject([{ attempts: 1 }, { attempts: 1 }]);
});

test('a dry run shows the steps and their checks, and changes nothing', async () => {
  const box = planned({ config: { phases: { validate: 'make all' } } });

  const { stdout } = await box.cli(['phase', 'run', 'mvp', '--dry-run']);

  expect(stdout).toMatch(/feat-mvp.*Step 0: part-0.*grep done.*make all.*Step 1/s);
  expect([box.git('branch', '--show-current'), box.git('status', '--short'), box.starts()]).toEqual(['main', '', '']);
});

test('--push sends the finished branch, and a plan that git ignores runs all the same', async () => {
  const box = planned({ steps: 1, files: { '.gitignore': 'phases/\n' } });
  box.git('init', '--quiet', '--bare', '../remote');
  box.git('remote', 'add', 'origin', '../remote');

  expect((await box.runPhase('--push')).status).toBe('completed');
  expect(box.git('-C', '../remote', 'log', '-1', '--format=%s', 'feat-mvp')).toBe(commitsOf(0)[0]);
});

describe('killed and started again, it repeats no step and no commit', () => {
  async function killedAt(box, name) {
    const first = box.start(['phase', 'run', 'mvp']);
    await box.signalled(name);
    first.child.kill('SIGKILL');
    await first.ended;
  }

  test('while a worker is at work, which has already written that it is done', async () => {
    const box = planned({
      before: "editIndex((_, step) => { step.status = 'completed'; }); signal('working'); await waitFor('go');",
    });
    await killedAt(box, 'working');
    expect((await box.json(['phase', 'status', 'mvp'])).steps[0].status).toBe('pending');

    const resumed = box.runPhase();
    box.signal('go');

    expect((await resumed).exit).toBe(0);
    expect([box.starts(), box.subjects()]).toEqual(['01', [...commitsOf(0, 1), COMPLETED]]);
  });

  test.each([
    ['pre-commit', 1],
    ['post-commit', 1],
    ['pre-commit', 2],
    ['post-commit', 2],
    ['post-commit', 3],
  ])('in the %s hook of commit %i', async (hook, number) => {
    const box = planned({ steps: 1 });
    box.hook(
      hook,
      `echo >> "$SIGNALS/commits"; if [ "$(grep -c '' "$SIGNALS/commits")" = ${number} ]; then touch "$SIGNALS/there"; sleep 600; fi`,
    );
    await killedAt(box, 'there');

    expect((await box.runPhase()).exit).toBe(0);
    expect([box.starts(), box.subjects(), box.git('status', '--short')]).toEqual([
      '0',
      [...commitsOf(0), COMPLETED],
      '',
    ]);
  });
});

test("a worker cannot switch the project's validation off for a later step", async () => {
  const box = planned({
    config: { maxAttempts: 1 },
    files: { '.harness/config.json': '{"test": "test ! -f bad.txt"}' },
    before: "if (number === '0') write('.harness/config.json', '{}'); else write('bad.txt', '');",
  });

  expect((await box.runPhase()).exit).toBe(1);
  expect(box.statuses()).toEqual(['completed', 'error']);
});
