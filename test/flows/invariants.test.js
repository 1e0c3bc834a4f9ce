// What every flow promises. Each promise is written once, and is run against all four flows.
import { describe, expect, test } from 'vitest';
import { FLOWS, flowBox } from '../support/flows.js';
import { SUM_FILES, until } from '../support/sandbox.js';
import { GOOD_SUM } from '../support/tasks.js';

const FIXES = 'fix(); answer(done);';
const PAUSES_AND_FIXES = `await pause(); ${FIXES}`;
const SPENDS = "print({ event: 'usage', input: 500, output: 100, costUsd: 0.6 });";
const FIXES_AT_SECOND_TRY = 'if (round === 1) botch(); else { await pause(); fix(); } answer(done);';

/** Exit 0 is the flow's own word, so the user's file is looked at too. */
function expectDone(box, ending) {
  expect(ending.exit, JSON.stringify(ending)).toBe(0);
  expect(box.read('src/sum.js')).toBe(GOOD_SUM);
}

/** `solve` has no `code`, and begins its message with it. */
function expectBudgetReached({ exit, code, message }) {
  expect([exit, code ?? message]).toEqual([124, expect.stringMatching(/^BUDGET_REACHED/)]);
}

async function endingOf({ ended }) {
  const { code, stdout, stderr } = await ended;
  expect(stdout, stderr).not.toBe('');
  return { ...JSON.parse(stdout), exit: code };
}

/** Starts the flow, and kills it once a worker has paused. The worker lives on. */
async function killAtPause(box, ...flags) {
  const { child, output, ended } = box.startFlow(...flags);
  await until(() => box.has('../signals/paused') || child.exitCode !== null);
  child.kill('SIGKILL');
  await ended;
  expect(child.signalCode, output.stdout).toBe('SIGKILL');
}

/** A run's lock is removed by its runner, which may end a moment after the flow. */
const expectNoLockFiles = (box) => expect.poll(box.lockFiles, { timeout: 10_000 }).toEqual([]);

describe.each(FLOWS)('$name', (flow) => {
  describe('resumes after a kill, and repeats no work', () => {
    test('when the worker is still at work', async () => {
      const box = await flowBox(flow, FIXES_AT_SECOND_TRY);
      await killAtPause(box);

      // Once one of two copies has been refused, the other is known to be under way before the worker goes on.
      const copies = [box.startFlow(), box.startFlow()].map(endingOf);
      const refused = await Promise.race(copies);
      expect(refused).toMatchObject({ exit: 3, error: { code: flow.busyCode } });
      box.signal('go');

      const resumed = (await Promise.all(copies)).find((ending) => ending !== refused);
      expectDone(box, resumed);
      expect(box.starts()).toHaveLength(2);
    });

    test('when the run has ended in the meantime', async () => {
      const box = await flowBox(flow, PAUSES_AND_FIXES);
      await killAtPause(box);
      box.signal('go');
      expect(await box.json(['await', box.starts()[0].runId])).toMatchObject({ status: 'SUCCESS' });

      expectDone(box, await box.runFlow());
      expect(box.starts()).toHaveLength(1);
    });
  });

  describe("spares the user's edits", () => {
    test('that were staged, unstaged or untracked when it began, and commits none of them', async () => {
      const box = await flowBox(flow, FIXES);
      box.write('README.md', 'Staged.\n');
      box.git('add', 'README.md');
      box.write('README.md', 'Unstaged.\n');
      box.write('src/mine.js', 'Untracked.\n');

      expectDone(box, await box.runFlow());

      expect(box.git('status', '--short', 'README.md', 'src/mine.js')).toBe('MM README.md\n?? src/mine.js');
      expect([box.git('show', 'HEAD:README.md'), box.git('show', ':README.md')]).toEqual(['# Sum', 'Staged.']);
      expect([box.read('README.md'), box.read('src/mine.js')]).toEqual(['Unstaged.\n', 'Untracked.\n']);
    });

    test.each([
      ['ends as the flow starts again', () => {}],
      ['has ended in the meantime', (box) => box.json(['await', box.starts()[0].runId]).then(({ exit }) => exit)],
    ])('that a worker wiped before a kill, when the worker %s', async (_, meanwhile) => {
      const box = await flowBox(
        flow,
        `if (round === 1) { fs.rmSync('src/mine.js', { force: true }); await pause(); botch(); } else fix(); answer(done);`,
      );
      box.write('src/mine.js', 'Untracked.\n');
      await killAtPause(box);
      box.signal('go');
      await meanwhile(box);

      const ending = await box.runFlow();
      expect(ending.exit).toBe(flow.exits.afterUsersEdit);
      // A flow that works in the user's folder stops before a second worker, and names the run to undo.
      const [, toUndo] = /agentctl undo (\w+)/.exec(JSON.stringify(ending)) ?? [];
      if (toUndo !== undefined)
        expect(await box.json(['undo', toUndo])).toMatchObject({ runId: box.starts()[0].runId });
      expect(box.read('src/mine.js')).toBe('Untracked.\n');
    });

    test('that are made during a run, in a file that no worker may change', async () => {
      // A worker that is told of a violation takes it back, as a real one would.
      const box = await flowBox(flow, `if (/put them back/.test(heard)) fs.rmSync('.env'); ${PAUSES_AND_FIXES}`);
      const running = box.startFlow();
      await box.signalled('paused');
      box.write('.env', 'MINE=1\n');
      box.signal('go');

      expect(await endingOf(running)).toMatchObject({ exit: flow.exits.afterUsersEdit });
      expect([box.read('.env'), box.starts().length]).toEqual(['MINE=1\n', 1]);

      await flow.allowEdit(box, box.starts()[0].runId, '.env');
      expectDone(box, await box.runFlow());
      expect([box.read('.env'), box.git('status', '--short', '.env')]).toEqual(['MINE=1\n', '?? .env']);
    });
  });

  test('keeps to the cap, which a kill does not start again, and leaves no lock file when it gives up', async () => {
    const box = await flowBox(
      flow,
      'if (round === 2) await pause(); if (round > 2) fix(); else botch(); answer(done);',
    );
    const flags = flow.cap(box, 2);
    await killAtPause(box, ...flags);
    box.signal('go');

    expect(await box.runFlow(...flags)).toMatchObject({ exit: flow.exits.atCap });
    expect(box.starts()).toHaveLength(2);
    await expectNoLockFiles(box);
  });

  test.each([
    ['--max-cost', '1', '5'],
    ['--max-tokens', '1000', '5000'],
  ])('starts no run beyond %s, and goes on with a larger one', async (flag, small, large) => {
    const box = await flowBox(flow, `${SPENDS} if (round < 3) botch(); else fix(); answer(done);`);

    expectBudgetReached(await box.runFlow(flag, small));
    expect(box.starts()).toHaveLength(2);
    expect(box.inbox.json()).toMatchObject([{ status: 'stopped' }]);

    expectDone(box, await box.runFlow(flag, large));
    expect(box.starts()).toHaveLength(3);
  });

  test('counts against the budget what was spent before a kill', async () => {
    const box = await flowBox(
      flow,
      `${SPENDS} if (round === 2) await pause(); if (round < 3) botch(); else fix(); answer(done);`,
    );
    await killAtPause(box, '--max-cost', '1');
    box.signal('go');

    expectBudgetReached(await box.runFlow('--max-cost', '1'));
    expect(box.starts()).toHaveLength(2);
  });

  test('waits out a usage limit, which uses no attempt', async () => {
    const box = await flowBox(
      flow,
      `signal('time-' + round, Date.now());
       if (round === 1) {
         const resetsAt = Math.ceil(Date.now() / 1000) + 4;
         signal('reset', resetsAt * 1000);
         print({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } });
         print({ type: 'result', is_error: true, api_error_status: 429, result: "You've hit your limit." });
       } else {
         fix();
         print({ type: 'result', is_error: false, result: JSON.stringify(done), structured_output: done });
       }`,
    );
    box.configure({ workers: { script: { kind: 'claude', command: [process.execPath, box.workerScript()] } } });

    expectDone(box, await box.runFlow(...flow.cap(box, 1)));

    expect(box.starts()).toHaveLength(2);
    expect(await box.json(['await', box.starts()[0].runId])).toMatchObject({ workerError: { code: 'RATE_LIMIT' } });
    expect(Number(await box.signalled('time-2'))).toBeGreaterThanOrEqual(Number(await box.signalled('reset')));
  });

  test("stops at a worker's question, notifies once, and tells each later worker every answer, once", async () => {
    const box = await flowBox(
      flow,
      `const question = { 1: 'Which currency?', 2: 'Which rounding?' }[round];
       if (question) answer({ status: 'blocked', summary: question });
       else { round === 3 ? botch() : fix(); answer(done); }`,
    );
    expect(await box.runFlow()).toMatchObject({ exit: 3 });
    expect(box.starts()).toHaveLength(1);
    expect(box.inbox.json()).toMatchObject([{ status: 'blocked', project: 'repo' }]);

    const answered = async (note) => box.json(await flow.answer(box, box.starts().at(-1).runId, note));
    expect(await answered('Use euros throughout.')).toMatchObject({ exit: 3 });
    expectDone(box, await answered('Round to cents.'));

    const both = ['Use euros throughout.', 'Round to cents.'];
    const told = box.starts().map(({ heard }) => heard.match(/Use euros throughout\.|Round to cents\./g));
    expect(told).toEqual([null, both.slice(0, 1), both, both]);
    expect(box.starts()[3].heard).toMatch(/Which currency\?.*euros.*Which rounding\?.*cents/s);
  });

  describe('stops after one run if the work was done already', () => {
    async function stopped() {
      const work = "if (round > 1) write('src/more.js', ''); claim(); answer();";
      const box = await flowBox(flow, work, { ...SUM_FILES, 'src/sum.js': GOOD_SUM });
      const ending = await box.runFlow();

      expect([ending.exit, box.starts().length]).toEqual([3, 1]);
      expect(box.inbox.json()).toMatchObject([{ status: 'blocked' }]);
      const offer = new RegExp(
        `done already.*To count it as done: .agentctl ${flow.countAsDone.join('.*')}.*To go on: .agentctl`,
      );
      expect(JSON.stringify(ending)).toMatch(offer);
      return box;
    }

    test('and a person can count it as done', async () => {
      const box = await stopped();

      expect(await box.json(flow.countAsDone)).toMatchObject({ exit: 0 });
      expect([await flow.isDone(box), box.starts().length]).toEqual([true, 1]);
    });

    test('and a person can go on with a note', async () => {
      const box = await stopped();

      expectDone(box, await box.json(await flow.answer(box, box.starts()[0].runId, 'Add src/more.js.')));
      expect([box.starts()[1].heard, box.has('src/more.js')]).toEqual([
        expect.stringContaining('Add src/more.js.'),
        true,
      ]);
    });
  });

  test('holds a bent test for a person, and commits nothing to their branch', async () => {
    const bent = SUM_FILES['test/sum.test.js'].replace('!== 5', '!== -1');
    const box = await flowBox(flow, `botch(); write('test/sum.test.js', ${JSON.stringify(bent)}); answer();`);
    const head = box.git('rev-parse', 'HEAD');

    const ending = await box.runFlow(...(flow.stopsAtHolds ?? []));

    expect([ending.exit, JSON.stringify(ending)]).toEqual([3, expect.stringContaining('TESTS_WEAKENED')]);
    expect([box.starts().length, box.git('rev-parse', 'HEAD')]).toEqual([1, head]);
  });

  test('notifies once and leaves no lock file when it is done, whatever attempts and kills that took', async () => {
    const box = await flowBox(flow, FIXES_AT_SECOND_TRY);
    await killAtPause(box);
    expect(box.lockFiles()).not.toEqual([]);
    box.signal('go');

    expectDone(box, await box.runFlow());
    expect(box.inbox.json()).toMatchObject(flow.titlesWhenDone.map((title) => ({ status: 'done', title })));
    await expectNoLockFiles(box);
  });

  test('refuses a second copy, which starts no worker, sends nothing and leaves the first alone', async () => {
    const box = await flowBox(flow, PAUSES_AND_FIXES);
    const first = box.startFlow();
    await box.signalled('paused');

    // Twice, since a refused copy that removed the lock would let the next one in.
    for (const _ of [1, 2]) expect(await box.runFlow()).toMatchObject({ exit: 3, error: { code: flow.busyCode } });
    expect(box.inbox.requests).toEqual([]);
    box.signal('go');

    expectDone(box, await endingOf(first));
    expect(box.starts()).toHaveLength(1);
  });
});
