import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { GOOD_SUM } from '../support/tasks.js';

const CRITICAL = { severity: 'critical', message: 'It overflows.', file: 'src/sum.js', line: 1 };
const reports = (...findings) => `signal('prompt', prompt()); report({ findings: ${JSON.stringify(findings)} });`;

/** A branch with one commit and one uncommitted file, whose base has moved on. */
function branched(config) {
  const box = sandbox({ config });
  box.git('switch', '--quiet', '--create', 'add');
  box.write('src/sum.js', GOOD_SUM);
  box.git('commit', '--quiet', '--all', '--message=Make it add');
  box.git('switch', '--quiet', 'main');
  box.write('README.md', 'Moved on.\n');
  box.commit();
  box.git('switch', '--quiet', 'add');
  box.write('src/a b#é.js', 'one\ntwo\n');
  return box;
}

test('a branch is reviewed against its merge base, fails for a serious finding, and leaves only the SARIF file', async () => {
  const box = branched();
  box.worker(reports({ severity: 'low', message: 'Odd.', file: './src/a b#é.js', line: 2 }, CRITICAL));

  const reviewed = await box.json(['review', '--focus', 'the big numbers', '--sarif', 'review.sarif']);

  expect(reviewed).toMatchObject({
    exit: 1,
    outcome: 'changes-needed',
    base: 'main',
    changedFiles: ['src/a b#é.js', 'src/sum.js'],
    findings: [CRITICAL, { file: 'src/a b#é.js', line: 2 }],
    result: { next: { command: "agentctl review --focus 'the big numbers' --sarif review.sarif" } },
  });
  const prompt = await box.signalled('prompt');
  expect(prompt).toMatch(/the big numbers.*Make it add.*\+export const sum = \(a, b\) => a \+ b;.*\+two/s);
  expect(prompt).not.toContain('Moved on');
  expect(box.git('status', '--short', '--ignored').split('\n')).toEqual([
    '?? review.sarif',
    expect.stringContaining('a b#'),
  ]);
  const { results } = JSON.parse(box.read('review.sarif')).runs[0];
  expect(results.map(({ locations }) => locations[0].physicalLocation)).toMatchObject([
    { artifactLocation: { uri: 'src/sum.js' } },
    { artifactLocation: { uri: 'src/a%20b%23%C3%A9.js' }, region: { startLine: 2 } },
  ]);

  const { code, stdout } = await box.cli(['review', '--fail-on', 'never', '--sarif', 'review.sarif']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/1 critical and 1 low findings.*2 changed files.*src\/sum\.js:1\s+It overflows\./s);
});

test('a review that did not happen never passes, writes no SARIF, and uses up no cap', async () => {
  const box = branched({ maxAttempts: 1, defaultWorker: undefined });
  box.worker("console.log('Looks good to me!');");

  for (let tries = 0; tries < 2; tries++)
    expect(await box.json(['review', '--fail-on', 'never', '--sarif', 'out'])).toMatchObject({
      exit: 4,
      outcome: 'not-reviewed',
    });
  expect(box.has('out')).toBe(false);
  expect(await box.json(['review', '--worker', 'none'])).toMatchObject({ exit: 2 });
  expect(await box.json(['review', '--scope', 'docs'])).toMatchObject({ exit: 2, error: { code: 'NO_CHANGE' } });

  box.worker(reports({ severity: 'medium', message: 'Hm.' }));
  expect(await box.json(['review', '--scope', 'sum.js'], { cwd: box.path('src') })).toMatchObject({
    exit: 0,
    changedFiles: ['src/sum.js'],
  });
  expect(await box.signalled('prompt')).not.toContain('+two');
});

test('after Ctrl-C, the same command takes up the same review', async () => {
  const box = branched();
  box.worker("signal('reading'); await waitFor('go'); report();");
  const first = box.start(['review']);
  await box.signalled('reading');

  first.child.kill('SIGINT');
  const { code, stderr } = await first.ended;
  box.signal('go');
  const { exit, result } = await box.json(['review']);

  expect([code, exit]).toEqual([5, 0]);
  expect(stderr).toContain(`agentctl cancel ${result.runId}`);
});

test("a review contract's diff starts at the merge base, and a critical finding is never shown as a success", async () => {
  const box = branched();
  box.worker(reports(CRITICAL));

  const { runId, ...result } = await box.run({ task: 'alone', task_type: 'review', diff_base: 'main' });

  expect(await box.signalled('prompt')).not.toContain('Moved on');
  expect(result).toMatchObject({ exit: 0, status: 'SUCCESS', deliverable: true, next: { action: 'retry' } });
  for (const command of ['await', 'status', 'handoff']) {
    const { stdout } = await box.cli([command, runId]);
    expect(stdout).toContain('CHANGES NEEDED');
    expect(stdout).not.toMatch(/SUCCESS|agentctl accept/);
  }
});

test("a review's findings send a task's work back to its worker", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  box.worker(reports(CRITICAL), 'reviewer');
  const work = await box.run();

  const { runId, next } = await box.run({ task_type: 'review', worker: 'reviewer' });

  expect(next).toEqual({ action: 'retry', command: `agentctl retry ${work.runId} --dispatch` });
  const verdict = await (await connect(box)).call('await_task_execution_result', { runId });
  expect(verdict.next).toMatchObject({ tool: 'draft_retry', advice: expect.stringContaining('1 critical finding') });
});
