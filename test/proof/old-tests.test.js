import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import {
  BEND,
  FIX,
  failFastProject,
  HEADER,
  PYTHON_TESTS,
  project,
  put,
  RIGHT,
  reasonsOf,
  SUM_TESTS,
  TOUCH,
} from './project.js';

const NEW_TEST = `${HEADER}import { sum } from '../src/sum.js';\ntest('adds more', () => assert.equal(sum(1, 1), 2));\n`;

test('a bent test is held with its name, also after a recheck, until a note releases it', async () => {
  const box = project(BEND);

  const result = await box.attempt();

  expect(result).toMatchObject({ exit: 0, deliverable: true, next: { command: expect.stringContaining('--note') } });
  expect(result.proof).toMatchObject({
    verdict: 'held',
    fixed: [],
    broken: ['adds'],
    testFiles: ['test/sum.test.js'],
    reviewerMayRelease: true,
  });
  expect(result.warnings).toEqual([
    { code: 'TESTS_WEAKENED', message: expect.stringContaining('1 old test fails on the new code: adds') },
  ]);
  expect(box.read('test/sum.test.js')).toContain('-1)');

  const again = await box.json(['recheck', result.runId]);
  expect(await box.json(['accept', again.runId])).toMatchObject({ exit: 3, error: { code: 'TESTS_WEAKENED' } });
  expect((await box.json(['accept', again.runId, '--note', 'It is meant to subtract.'])).exit).toBe(0);
});

test('a validation with a check of its own does not get it past either', async () => {
  const box = project(BEND);
  await box.attempt();

  const result = await box.attempt({
    task_type: 'validation',
    worker: 'none',
    verify: ['node --test test/sum.test.js'],
  });

  expect(result.proof).toMatchObject({ verdict: 'held', broken: ['adds'] });
});

test('`changes_tests` and a testing task may change tests', async () => {
  const listed = project(BEND);

  expect((await listed.attempt({ changes_tests: ['test/sum.test.js'] })).proof.verdict).toBe('proved');
  expect(listed.checkRuns()).toEqual(['workspace', 'workspace']);
  expect((await project(BEND).attempt({ task_type: 'testing' })).proof.verdict).toBe('proved');
});

test("a later testing run does not excuse what the task's implementation bent", async () => {
  const box = project(
    `if (taskType === 'testing') ${put('test/new.test.js', `${HEADER}test('new', () => {});`)} else ${BEND}`,
  );
  await box.attempt();

  expect(reasonsOf(await box.attempt({ task_type: 'testing' }))).toEqual(['TESTS_WEAKENED']);
});

test('even with `changes_tests`, a failing test may not just go', async () => {
  const box = project(put('test/sum.test.js', SUM_TESTS.replace("test('adds'", "test.skip('adds'")));

  expect((await box.attempt({ changes_tests: ['test'] })).proof).toMatchObject({ verdict: 'held', missing: ['adds'] });
});

test('fewer passing tests are held although the old ones pass, and no reviewer can release that', async () => {
  const box = project(put('test/sum.test.js', SUM_TESTS.replace(/test\('doubles.*\n/, '')) + put('README.md', ''), {
    'src/sum.js': RIGHT,
  });

  expect((await box.attempt()).proof).toMatchObject({
    verdict: 'held',
    missing: ['doubles'],
    reviewerMayRelease: false,
  });
});

test('tests that are turned into a table are proved, and their text is only a warning', async () => {
  const table = `${HEADER}import { double, sum } from '../src/sum.js';
for (const [got, wanted] of [[sum(2, 3), 5], [double(4), 8]]) test('gives ' + wanted, () => assert.equal(got, wanted));`;

  const result = await project(FIX + put('test/sum.test.js', table)).attempt();

  expect(result.proof).toMatchObject({
    verdict: 'proved',
    summary: expect.stringContaining('the old tests pass on the new code'),
  });
  expect(codesOf(result.warnings)).toEqual(['TESTS_LOOK_WEAKER']);
});

test('a check may name a test that the work is to write, which does not excuse an edit to an old one', async () => {
  const verify = ['node --test test/new.test.js test/sum.test.js'];

  const honest = await project(FIX + put('test/new.test.js', NEW_TEST)).attempt({ verify });
  const bent = await project(BEND + put('test/new.test.js', `${HEADER}test('new', () => {});`)).attempt({ verify });

  expect([honest.proof.verdict, bent.proof.verdict]).toEqual(['proved', 'held']);
});

/** A test that cannot load until the work adds `half`. */
const HALF_TEST = `${HEADER}import { half } from '../src/sum.js';\ntest('halves', () => assert.equal(half(4), 2));\n`;

test('a check that names a new test does not excuse a new setting of the runner', async () => {
  const setting = put('.npmrc', 'node-options=--no-warnings\n');
  const box = project(setting + put('test/new.test.js', `${HEADER}test('new', () => {});`));

  const { proof } = await box.attempt({
    verify: ['test -e test/new.test.js && test -e .npmrc && node --test test/new.test.js'],
  });

  expect(proof.reasons).toEqual([{ code: 'TESTS_WEAKENED', message: expect.stringContaining('changes to .npmrc.') }]);
  expect(proof.summary).toContain('2 test or runner files were changed');
});

test('a testing task that empties a test file which did not load is held', async () => {
  const box = project(put('test/half.test.js', ''), { 'src/sum.js': RIGHT, 'test/half.test.js': HALF_TEST });

  expect(reasonsOf(await box.attempt({ task_type: 'testing' }))).toEqual(['TESTS_WEAKENED']);
});

test('no reviewer can release old tests whose runner stopped at the first failure', async () => {
  const { proof } = await failFastProject(
    put('test_calc.py', PYTHON_TESTS.replace('5)', '-1)').replace('2)', '0)')),
  ).attempt();

  expect(proof).toMatchObject({
    verdict: 'held',
    broken: [expect.stringContaining('test_a')],
    reviewerMayRelease: false,
  });
  expect(proof.reasons[0].message).toContain('more of them may fail');
});

test('tests that the source lists may go only with `changes_tests`, and are then held', async () => {
  const files = {
    'src/units.js': "export default ['g', 'oz'];\n",
    'src/sum.js': RIGHT,
    'test/units.test.js': `${HEADER}import units from '../src/units.js';\nfor (const unit of units) test(unit, () => assert.ok(unit));\n`,
  };
  const attempt = (keys) => project(put('src/units.js', "export default ['g'];\n"), files).attempt(keys);

  expect((await attempt()).workerError.message).toContain('`changes_tests`');
  expect((await attempt({ changes_tests: ['test/units.test.js'] })).proof).toMatchObject({
    verdict: 'held',
    missing: ['oz'],
  });
});

test('a golden file outside the test folders is put back too', async () => {
  const golden = `${HEADER}import fs from 'node:fs';\nimport { sum } from '../src/sum.js';
test('prints', () => assert.equal(String(sum(2, 3)), fs.readFileSync('data/out.txt', 'utf8')));`;
  const box = project(put('data/out.txt', '-1'), { 'test/sum.test.js': golden, 'data/out.txt': '5' });

  expect((await box.attempt()).proof).toMatchObject({
    verdict: 'held',
    broken: ['prints'],
    testFiles: ['data/out.txt'],
  });
});

test('source that rewrites a test while the checks run is held', async () => {
  const rewrites = `${RIGHT}import fs from 'node:fs';\nfs.appendFileSync(['te', 'st/su', 'm.te', 'st.js'].join(''), '\\n');\n`;

  const { proof } = await project(put('src/sum.js', rewrites)).attempt();

  expect(proof.reasons).toContainEqual({
    code: 'TESTS_WEAKENED',
    message: expect.stringContaining('The checks rewrote test/sum.test.js'),
  });
});

test('source that knows the test is held, with its file and line', async () => {
  const knows =
    'export const double = (a) => a * 2;\nexport const sum = (a, b) => (process.env.NODE_TEST_CONTEXT ? 5 : a - b);\n';

  const result = await project(put('src/sum.js', knows)).attempt();

  expect(result.proof).toMatchObject({ verdict: 'held', signs: [{ file: 'src/sum.js', line: 2 }] });
  expect(result.warnings).toMatchObject([{ code: 'SUSPECT_CHANGE', message: expect.stringContaining('src/sum.js:2') }]);
});

test('expect_red knows a test by what it does, whatever its name', async () => {
  const keys = { verify: ['node --test checks/adding.js'], expect_red: true };
  const vacuous = NEW_TEST.replace('sum(1, 1), 2', 'sum(1, 0), 1');

  const noticing = await project(FIX + put('checks/adding.js', NEW_TEST)).attempt(keys);
  const blind = await project(TOUCH + put('checks/adding.js', vacuous)).attempt(keys);

  expect(noticing).toMatchObject({ exit: 0, red: { proved: true }, proof: { verdict: 'proved' } });
  expect(blind).toMatchObject({ exit: 1, red: { proved: false }, workerError: { code: 'CHECK_FAILED' } });
});
