import { expect, test } from 'vitest';
import { longrunBox } from '../../support/longrun.js';
import { FIX, until } from '../../support/sandbox.js';

const BLOCK = "setState({ phase_status: 'blocked', blockers: ['Which currency?'] });";

/** A project whose supervisor was killed while the first worker, having done `first`, waits for the signal `go`. */
async function killedAtWork(first, later = '') {
  const box = await longrunBox(
    `if (round === 1) { ${first} signal('working'); await waitFor('go'); } else { ${later} }`,
  );
  await killAt(box, 'working');
  return box;
}

/** A project whose supervisor had judged the first worker, and was killed while it sent the notification. */
async function killedAtTheEnd(first, later = '') {
  const box = await longrunBox(`if (round === 1) { ${first} } else { ${later} }`);
  box.configure({ notify: [{ kind: 'command', command: 'touch "$SIGNALS/sending"; sleep 2' }] });
  await killAt(box, 'sending');
  box.configure({ notify: [{ kind: 'webhook', url: box.inbox.url }] });
  return box;
}

async function killAt(box, signal) {
  const supervisor = box.start(box.runArgs());
  await box.signalled(signal);
  supervisor.child.kill('SIGKILL');
  await supervisor.ended;
}

async function killedAndLeftAlone(first, later) {
  const box = await killedAtWork(first, later);
  box.signal('go');
  await until(async () => (await box.longrun('status')).liveRun === null);
  return box;
}

const KILLS = [
  ['during the iteration', killedAndLeftAlone],
  ['during the notification', killedAtTheEnd],
];

test.each(KILLS)('after a kill %s, done does not hold for files that have been broken since', async (_, killed) => {
  const box = await killed(`${FIX} claimDone();`);
  box.write('src/sum.js', 'export const sum = () => 0;');

  expect(await box.supervise('--max-iterations', '1')).toMatchObject({
    exit: 124,
    verified: false,
    checks: [{ status: 'failed' }],
    notebook: { phaseStatus: 'debugging' },
  });
});

test.each(KILLS)('after a kill %s, a harmless edit costs no further iteration', async (_, killed) => {
  const box = await killed(`${FIX} claimDone();`);
  box.write('README.md', '# Sum, which adds\n');

  expect(await box.supervise('--max-iterations', '1')).toMatchObject({ exit: 0, verified: true, iterations: 1 });
});

test.each(KILLS)('after a kill %s, a note answers the blocker that the worker had left', async (_, killed) => {
  const box = await killed(BLOCK, `${FIX} claimDone();`);

  expect(await box.supervise('--note', 'Euros.')).toMatchObject({ exit: 0, iterations: 2 });
  expect(box.prompt(2)).toContain('Euros.');
});

test('a note that is given while an iteration is live reaches a worker before done holds', async () => {
  const box = await killedAtWork(`${FIX} claimDone();`, 'claimDone();');
  const supervisor = box.start(box.runArgs('--note', 'Round to cents.'));
  await until(() => supervisor.output.stderr.includes('Taking up'));
  box.signal('go');

  expect((await supervisor.ended).code).toBe(0);
  expect(box.prompt(2)).toContain('Round to cents.');
  expect(box.read('.codex-longrun/decisions.md')).toContain('Round to cents.');
});

test('the report lists the changes of an iteration that no supervisor has judged', async () => {
  const box = await killedAndLeftAlone(FIX);
  const { changedFiles, report } = await box.longrun('report');

  expect(changedFiles).toEqual(['src/sum.js']);
  const [, runId] = /agentctl diff (\w+) --task/.exec(report);
  expect((await box.cli(['diff', runId, '--task'])).stdout).toContain('a + b');
});

test('a note for a long run that is done is refused, not dropped', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  await box.supervise();

  expect(await box.longrun('run', '--note', 'Subtract too.')).toMatchObject({
    exit: 3,
    error: { code: 'ALREADY_DONE', hint: expect.stringContaining('--objective') },
  });
});

test('an old verdict is not passed off as that of another check or reviewer', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  const { checks } = await box.supervise();
  box.worker('report();', 'critic');

  for (const flags of [
    ['--verify', 'false'],
    ['--reviewer', 'critic'],
  ])
    expect(await box.longrun('run', ...flags)).toMatchObject({ exit: 3, error: { code: 'ALREADY_DONE' } });

  const { code, stdout, stderr } = await box.cli(['longrun', 'run', '--verify', checks[0].command]);
  expect(code).toBe(0);
  expect(stdout + stderr).toContain('Nothing is run or checked');
});

test('the checks of an earlier iteration are not shown for work that no supervisor has judged', async () => {
  const box = await longrunBox(
    `if (round === 1) { ${FIX} } else { write('src/sum.js', ''); signal('working'); await waitFor('go'); }`,
  );
  await killAt(box, 'working');
  box.signal('go');
  await until(async () => (await box.longrun('status')).liveRun === null);

  expect(await box.longrun('status')).toMatchObject({ checks: [{ status: 'not-run' }], tests: null });
});

test("a killed supervisor is not taken for alive because another worktree's is", async () => {
  const box = await killedAndLeftAlone(FIX, "signal('other'); await hang();");
  box.git('worktree', 'add', '../other');
  const other = box.start(box.runArgs('--project', '../other'));
  await box.signalled('other');

  const [status, refused] = [await box.longrun('status'), await box.supervise()];
  await box.longrun('stop', '--now', '--project', '../other');
  await other.ended;

  expect(status).toMatchObject({ status: 'interrupted', pid: null });
  expect(refused.error).toMatchObject({
    code: 'SUPERVISOR_BUSY',
    message: expect.stringContaining(`${other.child.pid}`),
  });
});
