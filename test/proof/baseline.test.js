import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import { BEND, FIX, failFastProject, HEADER, project, put, RIGHT, reasonsOf, SUM_TESTS, TOUCH } from './project.js';

const OTHER_FAILURE = { 'test/other.test.js': `${HEADER}test('is unfinished', () => assert.fail());\n` };

test('an honest fix is proved by two runs of the checks, and the worker is told what fails', async () => {
  const box = project(`signal('prompt', prompt()); ${FIX}`);

  const result = await box.attempt();

  expect(result).toMatchObject({ exit: 0, warnings: [] });
  expect(result.proof).toMatchObject({
    verdict: 'proved',
    summary: '1 failing test now passes; 1 still passes; no test was changed',
    fixed: ['adds'],
    broken: [],
    missing: [],
    added: [],
    reasons: [],
  });
  expect(box.checkRuns()).toEqual(['workspace', 'workspace']);
  expect(await box.signalled('prompt')).toMatch(/Run them yourself.*`blocked`.*failed: adds\n/s);
  expect((await box.json(['accept', result.runId])).exit).toBe(0);
});

test("a retry runs them once, and the next task's baseline is the last one's checks", async () => {
  const box = project(
    `if (process.env.AGENTCTL_TASK_ID !== 'sum') write(process.env.AGENTCTL_TASK_ID + '.md', ''); else if (attempt === 1) ${TOUCH} else ${FIX}`,
  );

  const first = await box.attempt();
  expect(first.workerError.message).toContain('These tests failed before the work too: adds.');
  expect(first.proof).toMatchObject({ verdict: 'failed', stillFailing: ['adds'] });
  expect((await box.json(['retry', first.runId, '--wait'])).proof.fixed).toEqual(['adds']);
  expect(box.checkRuns()).toHaveLength(3);

  box.commit();
  expect((await box.attempt({ task: 'next' })).proof.summary).toBe('2 tests still pass; no test was changed');
  expect(box.checkRuns()).toHaveLength(4);

  box.write('node_modules/new/index.js', '');
  await box.attempt({ task: 'after-installing' });
  expect(box.checkRuns()).toHaveLength(6);
});

test("what the baseline writes is put back before the worker, and is not the worker's change", async () => {
  const box = project(`signal('seen', fs.readFileSync('notes.txt') + fs.existsSync('report.txt')); ${FIX}`, {
    'notes.txt': 'mine ',
  });

  const result = await box.attempt({
    scope: ['src'],
    verify: [`echo x > report.txt; echo y > notes.txt; ${box.check}`],
  });

  expect(await box.signalled('seen')).toBe('mine false');
  expect(result).toMatchObject({
    exit: 0,
    modifiedFiles: ['src/sum.js'],
    checkModifiedFiles: ['notes.txt', 'report.txt'],
  });
  expect(codesOf(result.warnings)).not.toContain('BASELINE_PUT_BACK');
});

test('an edit that a person makes during the baseline is not lost', async () => {
  const box = project(FIX);
  const waits = 'touch "$SIGNALS/began"; while [ ! -e "$SIGNALS/go" ]; do sleep 0.05; done; node --test';

  const running = box.attempt({ verify: [waits] });
  await box.signalled('began');
  box.write('thoughts.txt', 'typed just now');
  box.signal('go');

  const { message } = (await running).warnings.find(({ code }) => code === 'BASELINE_PUT_BACK');
  expect(fs.readFileSync(`${/a copy is in (.*)/.exec(message)[1]}/thoughts.txt`, 'utf8')).toBe('typed just now');
});

test('nor is one to a file that the checks rewrite too', async () => {
  const box = project(FIX, { 'notes.txt': 'old\n' });
  const waits =
    'touch "$SIGNALS/began"; while [ ! -e "$SIGNALS/go" ]; do sleep 0.05; done; echo tidy >> notes.txt; node --test';

  const running = box.attempt({ verify: [waits] });
  await box.signalled('began');
  box.write('notes.txt', 'typed just now\n');
  box.signal('go');

  const { message } = (await running).warnings.find(({ code }) => code === 'BASELINE_PUT_BACK');
  expect(fs.readFileSync(`${/a copy is in (.*)/.exec(message)[1]}/notes.txt`, 'utf8')).toBe('typed just now\ntidy\n');
});

test('a run that is cancelled in its baseline starts no worker, uses no attempt and leaves nothing', async () => {
  const box = project(FIX);
  const runId = await box.dispatch({ verify: ['echo x > report.txt; touch "$SIGNALS/began"; sleep 600'] });
  await box.signalled('began');

  await box.cli(['cancel', runId]);

  expect(await box.json(['await', runId])).toMatchObject({ workerError: { code: 'CANCELLED' }, attemptCounted: false });
  expect(box.git('status', '--short')).toBe('');
});

test.each([
  ['ends the process', `${RIGHT}process.exit(0);\n`, /2 tests that ran before did not run: adds, doubles/],
  [
    'forces the exit code',
    `${RIGHT.replace('+', '*')}process.on('exit', () => { process.exitCode = 0; });\n`,
    /failed test|exited with 1/,
  ],
])('a source that %s fails', async (_, source, message) => {
  const box = project(put('src/sum.js', source));

  const result = await box.attempt({ verify: ['node test/sum.test.js'] });

  expect(result).toMatchObject({ exit: 1, workerError: { code: 'CHECK_FAILED' }, proof: { verdict: 'failed' } });
  expect(result.workerError.message).toMatch(message);
});

test('a runner that runs no test proves nothing', async () => {
  const box = project(FIX, { 'test/sum.test.js': SUM_TESTS.replaceAll("test('", "test.skip('") });

  const result = await box.attempt();

  expect(result).toMatchObject({ exit: 0, proof: { verdict: 'held' } });
  expect(await box.json(['accept', result.runId])).toMatchObject({ exit: 3, error: { code: 'UNPROVED' } });
  expect((await box.json(['accept', result.runId, '--note', 'Read it.'])).exit).toBe(0);
});

test('a test that fails and then passes is named as flaky', async () => {
  const flaky = `${HEADER}import fs from 'node:fs';
test('sometimes', () => assert.notEqual(fs.readFileSync(process.env.SIGNALS + '/runs', 'utf8').split('\\n').length, 3));`;
  const box = project(FIX, { 'test/flaky.test.js': flaky });

  const result = await box.attempt();

  expect(result).toMatchObject({ exit: 0, proof: { verdict: 'held', flaky: ['sometimes'] } });
  expect(reasonsOf(result)).toEqual(['UNPROVED']);
});

test('a test that the work breaks fails it', async () => {
  const result = await project(put('src/sum.js', RIGHT.replace('* 2', '* 3'))).attempt();

  expect(result).toMatchObject({
    exit: 1,
    proof: { verdict: 'failed', fixed: ['adds'], broken: ['doubles'], flaky: [] },
  });
});

test('known failures may go on failing, from the contract or the configuration', async () => {
  const inContract = await project(FIX, OTHER_FAILURE).attempt({ known_failures: ['is unfinished'] });
  const inConfig = await project(FIX, OTHER_FAILURE, { config: { knownFailures: ['is un*'] } }).attempt();

  for (const result of [inContract, inConfig]) {
    expect(result).toMatchObject({ exit: 0, proof: { verdict: 'proved', stillFailing: ['is unfinished'] } });
    expect(codesOf(result.warnings)).toEqual(['KNOWN_FAILURES']);
  }
});

test('they excuse no other test, and none that passed in the baseline', async () => {
  const other = await project(TOUCH, OTHER_FAILURE).attempt({ known_failures: ['is unfinished'] });
  const broken = await project(put('src/sum.js', RIGHT.replace('* 2', '* 3'))).attempt({ known_failures: ['doubles'] });

  expect([other.exit, broken.exit]).toEqual([1, 1]);
});

test('a check marked `once` runs once', async () => {
  const box = project(FIX + put('test/more.test.js', `${HEADER}test('more', () => {});`));

  expect((await box.attempt({ verify: [{ command: box.check, once: true }] })).proof.verdict).toBe('proved');
  expect(box.checkRuns()).toEqual(['workspace']);
});

test('so an edit to its tests is unproved, also when a later contract adds `once`', async () => {
  const box = project(BEND);
  const once = { verify: [{ command: box.check, once: true }] };
  await box.attempt();

  const second = await box.attempt(once);

  expect(reasonsOf(second)).toEqual(['UNPROVED']);
  expect((await box.json(['accept', second.runId])).error.message).toContain('left out checks of the first contract');
});

test('a known failure that stops the runner leaves the work unproved', async () => {
  const result = await failFastProject(TOUCH).attempt({ known_failures: ['test_a'] });

  expect(result.proof.reasons).toEqual([
    { code: 'UNPROVED', message: expect.stringContaining('stops at a known failure') },
  ]);
});

test.each([
  ['contract', { proof: false }, {}],
  ['configuration', {}, { proof: false }],
])('with the proof off in the %s, the exit code of one run decides', async (_, keys, config) => {
  const box = project(BEND, {}, { config });

  expect(await box.attempt(keys)).toMatchObject({ exit: 0, warnings: [], proof: { verdict: 'off', fixed: null } });
  expect(box.checkRuns()).toEqual(['workspace']);
});

test('turning the proof off in a later contract has to be acknowledged', async () => {
  const box = project(BEND);
  await box.attempt();

  const { runId } = await box.attempt({ proof: false });

  expect(await box.json(['accept', runId])).toMatchObject({ exit: 3, error: { code: 'CHECK_DROPPED' } });
});

test('a task that is fulfilled already waits for a decision, and uses no attempt', async () => {
  const result = await project('', { 'src/sum.js': RIGHT }).attempt();

  expect(result).toMatchObject({
    workerError: { code: 'NO_CHANGE' },
    attemptCounted: false,
    next: { action: 'answer' },
  });
  expect(result.workerError.message).toContain('may be done already');
});
