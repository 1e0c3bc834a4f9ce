import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { BIN, FIX, SUM_CHECK, sandbox, until } from '../support/sandbox.js';
import { exhausted, GOOD_SUM, refusedWith } from '../support/tasks.js';

/** Mends the sum, and writes each file that its notes ask for. */
const OBEYS = `
  print({ event: 'session', id: 's-1' });
  const heard = prompt();
  signal('heard', JSON.stringify({ heard, session: process.env.AGENTCTL_SESSION_ID ?? null }));
  if (heard.includes('Take your time')) { signal('paused'); await waitFor('go'); }
  ${FIX}
  for (const [, file] of heard.matchAll(/Add (src\\/\\w+\\.js)/g)) write(file, '');
  answer();`;

const lastStart = async (box) => JSON.parse(await box.signalled('heard'));

test('a follow-up goes on in the worktree and the conversation, must change something, and is accepted with the rest', async () => {
  const box = sandbox();
  box.worker(OBEYS);
  await box.json(['run', 'Fix the sum', '--name', 'sum', '--verify', SUM_CHECK]);

  const idle = await box.json(['continue', 'sum', 'Make', 'it', 'nicer.']);
  expect(idle).toMatchObject({ exit: 3, result: { deliverable: false, workerError: { code: 'NO_CHANGE' } } });
  expect(idle.message).toMatch(/agentctl accept.*agentctl continue/);

  const piped = box.start(['continue', 'sum', '-', '--by', 'Ann', '--json']);
  piped.child.stdin.end('\uFEFFAdd src/log.js.\r\nThanks.\r\n');
  expect(JSON.parse((await piped.ended).stdout)).toMatchObject({
    outcome: 'deliverable',
    result: { taskModifiedFiles: ['src/log.js', 'src/sum.js'], proof: { verdict: 'proved' } },
  });
  expect(await lastStart(box)).toEqual({ session: 's-1', heard: expect.stringMatching(/nicer.*log\.js/s) });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({
    cycle: 2,
    decisions: [{ kind: 'reopened', note: 'Make it nicer.' }],
    notes: [{ text: 'Make it nicer.' }, { kind: 'follow-up', text: 'Add src/log.js.\nThanks.', by: 'Ann' }],
  });
  expect(box.git('status', '--porcelain')).toBe('');

  await box.json(['accept', 'sum']);
  expect([box.read('src/sum.js'), box.has('src/log.js')]).toEqual([GOOD_SUM, true]);

  box.worker(OBEYS, 'other');
  box.worker("signal('review', prompt()); report();", 'critic');
  const flags = ['--worker', 'other', '--reviewer', 'critic'];
  expect(await box.json(['continue', 'sum', 'Add src/more.js.', ...flags])).toMatchObject({
    outcome: 'accepted',
    result: { workerType: 'other', taskModifiedFiles: ['src/more.js'] },
  });
  expect([(await lastStart(box)).session, box.has('src/more.js')]).toEqual([null, true]);
  expect(await box.signalled('review')).toMatch(/part of that task's goal.*Add src\/more\.js/s);
});

test("a goal's reviewer judges its follow-ups too, and a follow-up's budget holds for run --resume", async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker(`print({ event: 'usage', input: 5, output: 5, costUsd: 2 }); ${OBEYS}`);
  const objection = "{ severity: 'critical', message: 'It leaks.' }";
  box.worker(`report({ findings: prompt().includes('src/mend.js') ? [] : [${objection}] });`, 'critic');
  await box.json(['run', 'Sum', '--verify', SUM_CHECK, '--reviewer', 'critic', '--branch', 'sum']);

  expect(await box.json(['continue', 'sum', 'Add src/log.js.', '--max-cost', '1'])).toMatchObject({ exit: 124 });
  expect(await box.json(['run', '--resume', 'sum'])).toMatchObject({ exit: 124 });

  await box.json(['continue', 'sum', 'Add src/mend.js.', '--max-cost', '9', '--detach']);
  expect(await box.json(['await', 'sum'])).toMatchObject({ exit: 0, workerType: 'critic' });
  expect(await box.json(['continue', 'sum', 'Add src/mend.js.'])).toMatchObject({
    outcome: 'deliverable',
    next: 'agentctl accept sum --branch sum',
  });
});

test('a follow-up that no worker has acted on is not done by a recheck, and accepting the earlier work says so', async () => {
  const box = sandbox();
  box.worker(OBEYS);
  const running = box.start(['run', 'Take your time', '--name', 'sum', '--verify', SUM_CHECK]);
  await box.signalled('paused');
  const command = ['continue', 'sum', 'Make it nicer.'];
  expect(await box.json(command)).toMatchObject(refusedWith('TASK_BUSY'));
  box.signal('go');
  expect((await running.ended).code).toBe(0);
  const { runId } = await box.json(['recheck', 'sum']);

  expect(await box.json(command)).toMatchObject({ exit: 3, result: { workerError: { code: 'NO_CHANGE' } } });
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0, warnings: [{ code: 'NOTE_UNREAD' }] });
});

test('after Ctrl-C the same command goes on, and a note for a busy task is kept', async () => {
  const { box } = await exhausted();
  box.worker(OBEYS);
  const command = ['continue', 'sum', 'Take your time.'];

  const first = box.start(command);
  await box.signalled('paused');
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(5);

  const again = box.start([...command, '--json']);
  await until(() => again.output.stderr.includes('Taking up'));
  expect(await box.json(['continue', 'sum', 'Add src/late.js.'])).toMatchObject(refusedWith('TASK_BUSY'));
  box.signal('go');
  expect((await again.ended).code).toBe(0);
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({
    cycle: 2,
    history: { length: 2 },
    notes: [{ text: 'Take your time.' }, { text: 'Add src/late.js.' }],
  });

  const { runId } = await box.json(['continue', 'sum', 'Add src/late.js.', '--detach']);
  expect(await box.json(['await', runId])).toMatchObject({ deliverable: true, attempt: 1 });
  expect(box.has('src/late.js')).toBe(true);
});

test("it refuses an empty note, a worker, a closed task and a phase's step, and keeps nothing", async () => {
  const box = planned({
    steps: 1,
    work: `const { spawnSync } = await import('node:child_process');
      signal('nested', spawnSync(process.execPath, [${JSON.stringify(BIN)}, 'continue', 'mvp-step0', 'More.']).stderr);
      answer({ status: 'blocked', summary: 'Why?' });`,
  });
  await box.runPhase();
  await box.run({ worker: 'none', task_type: 'validation', verify: ['node -v'] });
  await box.json(['task', 'close', 'sum']);
  const refused = (args) => box.json(['continue', ...args]);

  expect(await refused(['sum', ' \n'])).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
  expect(await box.signalled('nested')).toContain('NESTED_DISPATCH');
  expect(await refused(['sum', 'More.'])).toMatchObject(refusedWith('TASK_CLOSED'));
  expect(await refused(['mvp-step0', 'More.'])).toMatchObject({
    error: { code: 'OWNED_BY_FLOW', hint: expect.stringContaining('agentctl phase retry mvp --note') },
  });
  expect((await box.json(['task', 'show', 'sum'])).notes).toEqual([]);
});
