import fs from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { commitFile, diverge, everHad, OPERATIONS } from '../../support/git-states.js';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

const reasonsOf = ({ attention }) => attention.map(({ reason }) => reason).join('\n');

/** Task `a` awaits approval, on a base whose last commit adds secret.txt and kept.txt. */
async function awaitingApproval({ pipeline } = {}) {
  const box = pipelineBox({ pipeline: { approval: 'human', ...pipeline } });
  box.write('secret.txt', 'key\n');
  box.write('kept.txt', 'kept\n');
  box.commit();
  await box.add('a');
  await box.go();
  return box;
}

async function approveAndRun(box) {
  await box.pipeline('approve', 'a');
  return box.go();
}

function amendAway(box) {
  box.git('rm', '--quiet', 'secret.txt');
  box.git('commit', '--quiet', '--amend', '--no-edit');
}

function filterAway(box) {
  const env = { ...box.env };
  Object.assign(box.env, { PATH: process.env.PATH, FILTER_BRANCH_SQUELCH_WARNING: '1' });
  box.git('filter-branch', '--index-filter', 'git rm -q --cached --ignore-unmatch secret.txt', '--', '--all');
  box.env = env;
}

function expectLandedWithoutSecret(box, ending) {
  expect(ending).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
  expect([box.read('src/a.txt'), box.has('secret.txt'), box.git('status', '--short')]).toEqual(['a1', false, '']);
  expect(everHad(box, 'main', 'secret.txt')).toBe(false);
}

describe("only a plan's own commits land", () => {
  test('after an amend, also with the reflog gone, and they keep their messages', async () => {
    const box = await awaitingApproval();
    amendAway(box);
    box.git('reflog', 'expire', '--expire=now', '--all');
    const base = box.git('rev-parse', 'main');

    expectLandedWithoutSecret(box, await approveAndRun(box));
    expect(box.git('log', '--format=%s', `${base}..main`)).toMatch(/^Merge task-\w+ \(a\)\na$/);
    expect((await box.pipeline('diff', 'a')).modifiedFiles).toEqual(['src/a.txt']);
    expect(box.git('log', '--all', '--oneline', '--', 'secret.txt')).toBe('');
  });

  test('in a plan that was stored with no record of its base, when the reflog is gone too', async () => {
    const box = await awaitingApproval();
    const ledger = new DatabaseSync(`${box.home}/ledger.sqlite`);
    ledger.exec("UPDATE planTasks SET progress = json_remove(progress, '$.baseTips')");
    ledger.close();
    amendAway(box);
    box.git('reflog', 'expire', '--expire=now', '--all');

    expectLandedWithoutSecret(box, await approveAndRun(box));
  });

  test("after a reset during the landing's checks", async () => {
    const waits =
      'test "$AGENTCTL_SLOT" != 0 || { touch "$SIGNALS/checking"; until test -f "$SIGNALS/go"; do sleep 0.1; done; }';
    const box = await awaitingApproval({ pipeline: { verify: [waits] } });

    const running = approveAndRun(box);
    await box.signalled('checking');
    box.git('reset', '--quiet', '--hard', 'HEAD~');
    box.signal('go');
    expectLandedWithoutSecret(box, await running);
  });

  test('after a commit is dropped that came with a landing which was refused', async () => {
    const box = pipelineBox({ pipeline: { approval: 'human' } });
    await box.add('a');
    await box.go();
    commitFile(box, 'secret.txt', 'key');
    commitFile(box, 'later.txt', 'later');
    box.write('src/a.txt', 'in the way');
    expect(await approveAndRun(box)).toMatchObject({ exit: 3 });

    box.git('clean', '--quiet', '--force');
    box.git('rebase', '--quiet', '--onto', 'HEAD~2', 'HEAD~');
    expectLandedWithoutSecret(box, await box.go());
    expect(box.read('later.txt')).toBe('later');
  });

  test("after a filter of every branch, which the task's worktree follows", async () => {
    const box = await awaitingApproval();
    filterAway(box);

    box.settings({ approval: 'auto' });
    expectLandedWithoutSecret(box, await box.go());
    expect(box.git('for-each-ref', 'refs/agentctl')).toBe('');
  });

  test("after a filter of every branch, which leaves the file in an older release's linked worktree", async () => {
    const box = await awaitingApproval();
    const { worktree, branch } = await box.show('a');
    for (const folder of [worktree, `${box.home}/worktree-records`]) fs.rmSync(folder, { recursive: true });
    box.git('worktree', 'add', '--quiet', worktree, branch);
    filterAway(box);

    box.settings({ approval: 'auto' });
    expect(reasonsOf(await box.go())).toMatch(/BASE_REWRITTEN.*secret\.txt/);
    box.git('-C', worktree, 'restore', '--staged', '--worktree', 'secret.txt');
    await box.pipeline('resolve', 'a', 'review');
    expectLandedWithoutSecret(box, await box.go());
  });

  test('and a person resolves it when the plan has changed what was removed', async () => {
    const box = pipelineBox({ work: `write('src/old.txt', 'more'); ${OWN_FILE}`, pipeline: { approval: 'human' } });
    commitFile(box, 'src/old.txt', 'old');
    await box.add('b');
    await box.go();
    box.git('reset', '--quiet', '--hard', 'HEAD~');
    await box.pipeline('approve', 'b');

    const reason = reasonsOf(await box.go());
    expect(reason).toMatch(/BASE_REWRITTEN.*Write src\/old\.txt.*conflict/);
    expect(box.has('src/b.txt')).toBe(false);

    expect(() => box.git(.../`git (rebase .*?)`/.exec(reason)[1].split(' '))).toThrow();
    box.git('rm', '--quiet', 'src/old.txt');
    box.git('-c', 'core.editor=cat', 'rebase', '--continue');
    box.git('switch', '--quiet', 'main');
    expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
    expect([box.read('src/b.txt'), everHad(box, 'main', 'src/old.txt')]).toEqual(['b1', false]);
  });

  test("and a person's own commit among them does, though it was merged by hand and reset again", async () => {
    const box = await awaitingApproval();
    const { worktree, branch } = await box.show('a');
    box.write(`${worktree}/mine.txt`, 'mine');
    box.git('-C', worktree, 'add', 'mine.txt');
    box.git('-C', worktree, 'commit', '--quiet', '--message=Mine');
    box.git('pull', '--quiet', '--ff-only', worktree, branch);
    box.git('reset', '--quiet', '--hard', 'ORIG_HEAD');
    amendAway(box);

    box.settings({ approval: 'auto' });
    expectLandedWithoutSecret(box, await box.go());
    expect(box.read('mine.txt')).toBe('mine');
  });
});

describe('a git operation that is under way', () => {
  test('keeps a plan from landing, in the checkout or in another worktree, until it has ended', async () => {
    const box = pipelineBox({ pipeline: { approval: 'human' } });
    diverge(box);
    await box.add('a');
    await box.go();
    await box.pipeline('approve', 'a');
    const base = box.git('rev-parse', 'main');
    const expectRefused = async (end) => {
      expect(reasonsOf(await box.go())).toContain(`git ${end}`);
      expect(box.git('rev-parse', 'main')).toBe(base);
    };

    for (const [begin, end] of ['a squash merge', 'a rebase', 'git am', 'a bisect'].map((name) => OPERATIONS[name])) {
      begin(box);
      await expectRefused(end);
      box.git(...end.split(' '));
    }

    box.git('switch', '--quiet', 'side');
    box.git('worktree', 'add', '--quiet', '../elsewhere', 'main');
    box.git('-C', '../elsewhere', 'bisect', 'start', 'HEAD', 'HEAD~2');
    await expectRefused('bisect reset');
    box.git('-C', '../elsewhere', 'bisect', 'reset');

    expect(await box.go()).toMatchObject({ exit: 0 });
    expect(box.git('show', 'main:src/a.txt')).toBe('a1');
  });

  test("in a task's worktree is not committed with the work, which is kept", async () => {
    const box = pipelineBox({ work: `git('merge', '--no-commit', '-sours', 'side'); ${OWN_FILE}` });
    diverge(box);
    await box.add('a');

    for (const _ of ['at first', 'when run again']) expect(reasonsOf(await box.go())).toContain('git merge --abort');
    box.git('-C', (await box.show('a')).worktree, 'merge', '--abort');

    expect(await box.go()).toMatchObject({ exit: 0 });
    expect([box.read('src/a.txt'), box.git('branch', '--no-merged')]).toEqual(['a1', '  side']);
  });
});
