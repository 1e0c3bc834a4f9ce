import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { widenedEntries } from '../../src/contract/scope.ts';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';
import { GOOD_SUM, KEEPS_FAILING, refusedWith } from '../support/tasks.js';

async function delivered(contract) {
  const box = sandbox();
  box.worker(`if (taskType === 'review') report(); else { ${FIX_AND_ANSWER} }`);
  const result = await box.run(contract);
  expect(result.deliverable).toBe(true);
  return { box, ...result };
}

test("accept closes the task, commits nothing, and reports the task's whole diff", async () => {
  const box = sandbox();
  box.worker(`
    print({ event: 'usage', input: 100, output: 10, costUsd: 0.25 });
    if (attempt === 1) { write('src/helper.js', 'one\\ntwo\\n'); answer(); }
    else { ${FIX} answer({ summary: 'See <img src=x> [this](http://x) @everyone', modifiedFiles: ['src/sum.js'], limitations: ['Floats are untested.'] }); }`);
  const head = box.git('rev-parse', 'HEAD');
  await box.run();
  const { runId } = await box.run();

  const preview = await box.cli(['report', runId]);
  expect((await box.json(['task', 'show', 'sum'])).state).toBe('open');
  const { code, stdout } = await box.cli(['accept', runId, '--by', 'Ada']);

  expect(preview.stdout).toContain('**Not accepted**');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^# Fix the sum.*\*\*Accepted\*\* by Ada.*2 files, \+3 -1.*src\/helper\.js` \| added.*sum\.test\.js` \| passed.*CHECK_FAILED.*SUCCESS.*Floats are untested.*220.*\$0\.50/s,
  );
  expect(stdout).not.toMatch(/[^\\][<[]|@everyone/);
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({
    state: 'accepted',
    decisions: [{ by: 'Ada', runId }],
  });
  expect((await box.cli(['accept', runId])).stdout).toBe(stdout);
  expect((await box.cli(['diff', runId, '--task'])).stdout).toMatch(/helper\.js.*sum\.js/s);
  expect(await box.run()).toMatchObject(refusedWith('TASK_CLOSED'));
  expect(box.git('rev-parse', 'HEAD')).toBe(head);
});

describe('accept refuses', () => {
  test('a run that is not deliverable, or whose answer was cut', async () => {
    const box = sandbox();
    box.worker(`if (attempt === 1) answer(); else { ${FIX} answer({ summary: 'x'.repeat(100_000) }); }`);

    expect(await box.json(['accept', (await box.run()).runId])).toMatchObject(refusedWith('NOT_DELIVERABLE'));
    expect(await box.json(['accept', (await box.run()).runId])).toMatchObject(refusedWith('OUTPUT_TRUNCATED'));
  });

  test('a missing sealed file, with exit 6', async () => {
    const { box, runId, logArtifact } = await delivered();
    fs.rmSync(logArtifact);

    expect((await box.json(['accept', runId])).exit).toBe(6);
  });

  test.each([
    ['no checks', []],
    ['a check that never wrote its report', [{ command: SUM_CHECK, junit: 'report.xml' }]],
  ])('work with %s', async (_, verify) => {
    const { box, runId } = await delivered({ verify });

    expect(await box.json(['accept', runId])).toMatchObject(refusedWith('CHECK_EVIDENCE_MISSING'));
  });

  test('a review in place of the run that passed checks', async () => {
    const { box, runId } = await delivered();
    const review = await box.run({ task_type: 'review' });

    expect(await box.json(['accept', review.runId])).toMatchObject({
      exit: 3,
      error: { code: 'CHECK_EVIDENCE_MISSING', hint: `agentctl accept ${runId}` },
    });
    expect((await box.json(['accept', runId])).exit).toBe(0);
  });

  test("files changed since their check until a recheck has passed, but not other people's edits", async () => {
    const { box, runId } = await delivered();
    box.write('src/sum.js', `${GOOD_SUM}// Polished.\n`);
    expect(await box.json(['accept', runId])).toMatchObject(refusedWith('STALE_RESULT'));

    const rechecked = await box.json(['recheck', runId]);
    box.write('README.md', 'Unrelated.');
    box.worker("write('src/other.js', ''); answer();");
    await box.run({ task: 'other' });

    expect((await box.json(['accept', rechecked.runId])).exit).toBe(0);
  });

  test('files that a later validation found wanting', async () => {
    const { box, runId } = await delivered();
    const validation = await box.run({ task_type: 'validation', worker: 'none', verify: ['false'] });

    expect(validation.next.command).toBe(`agentctl retry ${runId} --dispatch`);
    expect(await box.json(['accept', runId])).toMatchObject(refusedWith('NOT_DELIVERABLE'));
  });

  test("an earlier good run while a later one's violation stands", async () => {
    const { box, runId } = await delivered();
    box.worker("write('README.md', ''); answer();");
    await box.run({ task_type: 'validation' });

    expect(await box.json(['accept', runId])).toMatchObject({
      exit: 3,
      error: { code: 'STALE_RESULT', message: expect.stringContaining('README.md') },
    });
  });

  test.each([
    ['CHECK_DROPPED', { verify: ['true'] }],
    ['SCOPE_WIDENED', { scope: ['src/**', 'docs'] }],
  ])('%s without a note', async (code, later) => {
    const box = sandbox();
    box.worker(`if (attempt === 1) answer(); else { ${FIX_AND_ANSWER} }`);
    await box.run();
    const { runId } = await box.run(later);

    expect(await box.json(['accept', runId])).toMatchObject(refusedWith(code));
    expect((await box.cli(['accept', runId, '--note', 'Agreed with the user.'])).stdout).toMatch(
      new RegExp(`> Agreed with the user.*${code}`, 's'),
    );
  });
});

test.each([
  [['src'], ['src/a.js', 'src/lib/**'], []],
  [['src/**'], ['src', 'src/**/*.{js,ts}'], []],
  [['src/*'], ['src/**'], ['src/**']],
  [['src/**/*.js'], ['src/**/*.{js,ts}'], ['src/**/*.{js,ts}']],
  [['src'], [], ['**']],
  [[], ['anything'], []],
])('from %j to %j, the scope widens by %j', (first, later, expected) => {
  expect(widenedEntries({ scope: first, outOfScope: [] }, { scope: later, outOfScope: [] })).toEqual(expected);
});

describe('with tests in scope', () => {
  const suite = "test('adds', () => {\n  assert.equal(sum(2, 3), 5);\n  assert.equal(sum(0, 0), 0);\n});\n";
  const files = {
    ...SUM_FILES,
    'test/more.test.js': suite,
    'package.json': '{"type": "module", "scripts": {"test": "node --test"}}',
  };
  const contract = { scope: ['src', 'test', 'package.json'] };

  test.each([
    ['deleting a test', "fs.rmSync('test/more.test.js');"],
    ['adding a skip', `write('test/more.test.js', ${JSON.stringify(suite.replace('test(', 'test.skip('))});`],
    [
      'dropping an assertion',
      `write('test/more.test.js', ${JSON.stringify(suite.replace('  assert', '  // assert'))});`,
    ],
    [
      'making the test script a no-op',
      `write('package.json', ${JSON.stringify(files['package.json'].replace('node --test', 'true'))});`,
    ],
  ])('%s is warned of first, in later attempts too, and holds up the acceptance', async (_, weaken) => {
    const box = sandbox({ files });
    box.worker(`if (attempt === 1) { ${weaken} answer(); } else { ${FIX} git('commit', '-qam', 'done'); answer(); }`);
    await box.run(contract);

    const { runId, status, warnings, next } = await box.run(contract);

    expect([status, warnings[0].code]).toEqual(['SUCCESS', 'TESTS_WEAKENED']);
    expect(next.command).toContain('--note');
    expect(await box.json(['accept', runId])).toMatchObject(refusedWith('TESTS_WEAKENED'));
    expect((await box.json(['accept', runId, '--note', 'That test was obsolete.'])).exit).toBe(0);
  });

  test('adding tests and moving one is no weakening', async () => {
    const box = sandbox({ files });
    box.worker(
      `fs.renameSync('test/more.test.js', 'test/moved.test.js'); fs.appendFileSync('test/sum.test.js', 'console.assert(true);'); ${FIX} answer();`,
    );

    expect(codesOf((await box.run(contract)).warnings)).toEqual([]);
  });
});

describe('recheck', () => {
  test('seals a new result with no worker and no attempt, and the earlier one still verifies', async () => {
    const box = sandbox();
    box.worker(KEEPS_FAILING);
    const failed = await box.run();
    box.write('src/sum.js', GOOD_SUM);
    box.worker("signal('started');");

    const result = await box.json(['recheck', failed.runId]);

    expect(result).toMatchObject({
      exit: 0,
      status: 'SUCCESS',
      recheckOf: failed.runId,
      attemptCounted: false,
      modifiedFiles: ['src/sum.js'],
    });
    expect(box.read(result.patchArtifact)).toContain('+export const sum = (a, b) => a + b;');
    expect(box.has('../signals/started')).toBe(false);
    expect((await box.json(['task', 'show', 'sum'])).counts.implementation).toBe(1);
    expect((await box.cli(['verify-hash'])).code).toBe(0);
  });

  test('keeps a violation standing unless it is allowed, with a reason that goes on the record', async () => {
    const box = sandbox({ config: { maxAttempts: 1 } });
    box.worker(`write('README.md', 'Documented.'); ${FIX_AND_ANSWER}`);
    const { runId } = await box.run();
    const allow = (path, ...more) => box.json(['recheck', runId, '--allow', path, ...more]);

    expect((await box.json(['recheck', runId])).workerError.code).toBe('SCOPE_VIOLATION');
    expect((await allow('README.md')).exit).toBe(2);
    expect((await allow('other.md', '--reason', 'Why not.')).exit).toBe(2);
    const allowed = await allow('./README.md', '--reason', 'Docs belong with it.');

    expect(allowed).toMatchObject({
      exit: 0,
      violations: [],
      allowances: [{ path: 'README.md', reason: 'Docs belong with it.' }],
    });
    expect((await box.cli(['accept', allowed.runId])).stdout).toContain('Docs belong with it.');
  });

  test("does not overrule a worker's word that it failed, or renew a review", async () => {
    const box = sandbox();
    box.worker(`if (taskType === 'review') report(); else { ${FIX} answer({ status: 'failed' }); }`);

    expect((await box.json(['recheck', (await box.run()).runId])).workerError.code).toBe('WORKER_FAILED');
    expect(await box.json(['recheck', (await box.run({ task_type: 'review' })).runId])).toMatchObject(
      refusedWith('RECHECK_NOT_POSSIBLE'),
    );
  });
});

test('a test that somebody else gutted, outside the scope, still counts as weakened', async () => {
  const box = sandbox();
  box.worker(KEEPS_FAILING);
  const { runId } = await box.run();
  box.write('test/sum.test.js', '');

  const rechecked = await box.json(['recheck', runId]);

  expect(await box.json(['accept', rechecked.runId])).toMatchObject(refusedWith('TESTS_WEAKENED'));
});

test('a test that has changed since it passed makes the result stale', async () => {
  const { box, runId } = await delivered();
  box.write('test/sum.test.js', "throw new Error('Stricter now.');");

  expect(await box.json(['accept', runId])).toMatchObject(refusedWith('STALE_RESULT'));
});

test("the report has the findings of the work's review", async () => {
  const { box, runId } = await delivered();
  box.worker("report({ findings: [{ severity: 'critical', message: 'It overflows.' }] });");
  await box.run({ task_type: 'review' });

  expect((await box.cli(['report', runId])).stdout).toContain('- critical: It overflows.');
});
