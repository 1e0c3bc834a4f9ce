import { describe, expect, test } from 'vitest';
import { commitFile, diverge, everHad, OPERATIONS } from '../../support/git-states.js';
import { COMPLETED, commitsOf, INDEX, planned } from '../../support/phases.js';

const WAITS = "if (!fs.existsSync(process.env.SIGNALS + '/go')) { signal('working'); await waitFor('go'); }";
const refusedFor = (end) => ({
  exit: 3,
  error: { code: 'GIT_OPERATION_UNDER_WAY', hint: expect.stringContaining(`git ${end}`) },
});

async function runPhaseWhile(box, meanwhile) {
  const running = box.runPhase();
  await box.signalled('working');
  meanwhile();
  box.signal('go');
  return running;
}

describe('while a git operation is under way', () => {
  test.each(Object.keys(OPERATIONS))('such as %s, nothing is started or changed', async (name) => {
    const [begin, end] = OPERATIONS[name];
    const box = planned({ steps: 1 });
    box.git('switch', '--quiet', '--create', 'feat-mvp');
    diverge(box);
    begin(box);
    const state = () => [box.git('status'), box.git('rev-parse', 'HEAD'), box.git('ls-files', '--stage')];
    const before = state();

    expect(await box.runPhase()).toMatchObject(refusedFor(end));
    expect([box.starts(), state()]).toEqual(['', before]);
  });

  test.each(['user', 'worker'])('that the %s began during a step, it is committed only afterwards', async (who) => {
    const merge = ['merge', '--no-commit', '-Xours', 'side'];
    const box = planned({
      steps: 1,
      before: `${who === 'worker' ? `git(...${JSON.stringify(merge)});` : ''} ${WAITS}`,
    });
    diverge(box);

    const ending = await runPhaseWhile(box, () => who === 'user' && box.git(...merge));
    expect(ending).toMatchObject(refusedFor('merge --abort'));
    expect([box.subjects(), box.git('diff', '--cached', '--name-only')]).toEqual([[], 'side.txt']);

    box.git('merge', '--abort');
    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.starts(), box.subjects()]).toEqual(['0', [...commitsOf(0), COMPLETED]]);
  });
});

describe('what was removed from history stays out', () => {
  test("when the phase's branch was reset during a step", async () => {
    const box = planned({ steps: 1, before: WAITS });
    box.git('switch', '--quiet', '--create', 'feat-mvp');
    commitFile(box, 'secret.txt', 'key');

    const ending = await runPhaseWhile(box, () => box.git('reset', '--quiet', '--keep', 'HEAD~'));
    expect(ending).toMatchObject({ exit: 3, message: expect.stringContaining('Write secret.txt') });

    box.write('src/0.txt', '');
    await box.json(['phase', 'retry', 'mvp']);
    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.git('show', 'HEAD:src/0.txt'), everHad(box, 'HEAD', 'secret.txt')]).toEqual(['done', false]);
  });

  test('when the branch that the phase began on was rewritten', async () => {
    const box = planned({ steps: 1 });
    commitFile(box, 'secret.txt', 'key');
    await box.runPhase();
    box.git('switch', '--quiet', 'main');
    box.git('reset', '--quiet', '--hard', 'HEAD~');

    const { error } = await box.runPhase();
    expect([error?.code, box.has('secret.txt')]).toEqual(['BASE_REWRITTEN', false]);

    box.git(.../`git (rebase .*?)`/.exec(error.hint)[1].split(' '));
    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.starts(), everHad(box, 'HEAD', 'secret.txt')]).toEqual(['0', false]);
  });
});

test('an amend that changes only indentation counts as a rewritten base', async () => {
  const box = planned({ steps: 1 });
  box.write('run.py', 'if ready:\n    start()\n    wipe()\n');
  box.commit();
  box.git('branch', 'feat-mvp');
  box.write('run.py', 'if ready:\n    start()\nwipe()\n');
  box.git('commit', '--quiet', '--all', '--amend', '--no-edit');

  expect(await box.runPhase()).toMatchObject({ exit: 3, error: { code: 'BASE_REWRITTEN' } });
});

test('a base that was only rebased, and has lost nothing, does not hold the phase up', async () => {
  const box = planned({ steps: 1 });
  box.git('branch', 'upstream');
  box.write('mine.txt', 'Mine');
  box.commit();
  box.git('branch', 'feat-mvp');
  box.git('switch', '--quiet', 'upstream');
  box.write('theirs.txt', 'Theirs');
  box.commit();
  box.git('rebase', '--quiet', 'upstream', 'main');

  expect(await box.runPhase()).toMatchObject({ exit: 0 });
});

test("a worker's amend that only adds to the user's commit is folded back", async () => {
  const box = planned({
    steps: 1,
    before: "process.on('exit', () => { git('add', 'src'); git('commit', '-q', '--amend', '-m', 'Mine'); });",
  });

  expect(await box.runPhase()).toMatchObject({ exit: 0 });
  expect(box.subjects()).toEqual([...commitsOf(0), COMPLETED]);
});

test('a step whose commit was dropped does not count as completed, but one that was squashed does', async () => {
  const box = planned({ steps: 1 });
  await box.runPhase();
  box.git('reset', '--quiet', 'main');
  expect(await box.runPhase()).toMatchObject({ exit: 3, error: { code: 'STEP_COMMIT_GONE' } });

  box.commit();
  expect(await box.runPhase()).toMatchObject({ exit: 0 });
});

test("after a rewrite, a step's earlier commit is not taken for that of its new work", async () => {
  const box = planned({ steps: 1, before: "if (fs.existsSync('src/0.txt')) write('src/again.txt', '');" });
  box.env.GIT_AUTHOR_DATE = '2020-01-01T00:00:00Z';
  await box.runPhase();
  box.write(INDEX, box.read(INDEX).replace('"completed"', '"pending"'));
  box.commit();
  box.hook('pre-commit', 'exit 1');
  expect(await box.runPhase()).toMatchObject({ error: { code: 'COMMIT_FAILED' } });

  box.hook('pre-commit', 'exit 0');
  box.env.GIT_COMMITTER_NAME = 'Another';
  box.git('rebase', '--quiet', '--autostash', '--force-rebase', 'main');
  expect(await box.runPhase()).toMatchObject({ exit: 0 });
  expect(box.git('ls-files', 'src')).toBe('src/0.txt\nsrc/again.txt');
});
