import { describe, expect, test } from 'vitest';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const ANYWHERE = { scope: ['**'] };

/** Git's own account of the repository, with the operation under way and the share of a sparse checkout. */
const gitStateOf = (box) =>
  [['status'], ['rev-parse', 'HEAD'], ['ls-files', '-v', '--stage'], ['stash', 'list'], ['config', '--list']].map(
    (args) => box.git(...args),
  );

const messageOf = ({ warnings }, code) => warnings.find((warning) => warning.code === code)?.message;

/** For the commands that stop at a conflict. */
function tryGit(box, ...args) {
  expect(() => box.git(...args)).toThrow();
}

/** `main` and `other` have each changed the README. `other` has also added a file, and then another. */
function diverged() {
  const box = sandbox();
  box.env.GIT_EDITOR = ':';
  box.git('switch', '--quiet', '--create', 'other');
  box.write('README.md', 'other\n');
  box.write('first.txt', 'first\n');
  box.commit();
  box.write('second.txt', 'second\n');
  box.commit();
  box.git('switch', '--quiet', 'main');
  for (const text of ['main\n', 'main again\n']) {
    box.write('README.md', text);
    box.commit();
  }
  return box;
}

function resolve(box) {
  box.write('README.md', 'resolved\n');
  box.git('add', 'README.md');
}

describe("an operation of the user's", () => {
  test.each([
    ['merge', ['merge', 'other'], ['reset', '--hard'], ['merge', '--continue']],
    ['squash merge', ['merge', '--squash', 'other'], ['reset', '--hard'], ['commit', '--no-edit']],
    ['cherry-pick', ['cherry-pick', 'main..other'], ['cherry-pick', '--abort'], ['cherry-pick', '--continue']],
    ['rebase', ['rebase', 'main', 'other'], ['rebase', '--abort'], ['rebase', '--continue']],
  ])('a %s that the worker ended is resumed, and can be finished', async (name, begin, end, finish) => {
    const box = diverged();
    tryGit(box, ...begin);
    const before = gitStateOf(box);
    box.worker(`git(...${JSON.stringify(end)}); ${FIX_AND_ANSWER}`);

    const result = await box.run(ANYWHERE);
    const left = gitStateOf(box);
    const undone = await box.json(['undo', result.runId]);

    expect(messageOf(result, 'GIT_OPERATION_CHANGED')).toContain(`ended a ${name}`);
    expect(undone).toMatchObject({ exit: 0, warnings: [] });
    expect(undone.gitState).toContain(`a ${name} is under way again`);
    expect(gitStateOf(box)).toEqual(before);

    const redone = await box.json(['undo', undone.undoId]);
    expect(gitStateOf(box)).toEqual(left);

    await box.json(['undo', redone.undoId]);
    resolve(box);
    box.git(...finish);
    expect(box.git('status', '--short')).toBe('');
    expect(box.git('ls-tree', '--name-only', 'HEAD')).toMatch(/first\.txt.*second\.txt/s);
    if (name === 'merge') expect(box.git('rev-parse', 'HEAD^2')).toBe(box.git('rev-parse', 'other'));
  });

  test('a bisect is resumed', async () => {
    const box = diverged();
    box.git('bisect', 'start', 'main', 'main~2');
    const [before, log] = [gitStateOf(box), box.git('for-each-ref', 'refs/bisect')];
    box.worker(`git('bisect', 'reset'); ${FIX_AND_ANSWER}`);

    const { runId } = await box.run(ANYWHERE);
    expect(box.git('for-each-ref', 'refs/bisect')).toBe('');
    await box.json(['undo', runId]);

    expect([gitStateOf(box), box.git('for-each-ref', 'refs/bisect')]).toEqual([before, log]);
  });

  test('a merge that the worker committed is resumed once the branch is back, as the warning says', async () => {
    const box = diverged();
    tryGit(box, 'merge', 'other');
    const before = gitStateOf(box);
    box.worker(`git('commit', '--all', '--no-edit'); ${FIX_AND_ANSWER}`);
    const { runId } = await box.run(ANYWHERE);

    const undone = await box.json(['undo', runId]);
    expect(box.has('.git/MERGE_HEAD')).toBe(false);
    expect(messageOf(undone, 'GIT_OPERATION_CHANGED')).toMatch(/did not resume it.*repeat the undo/);

    box.git(...messageOf(undone, 'HEAD_MOVED').split('To go back: git ')[1].split(' '));
    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, warnings: [] });
    expect(gitStateOf(box)).toEqual(before);
  });

  test('a merge is not resumed for a part of its files', async () => {
    const box = diverged();
    tryGit(box, 'merge', 'other');
    box.worker("git('reset', '--hard'); write('new.js', ''); answer({ modifiedFiles: ['new.js'] });");
    const { runId } = await box.run({ workspace: box.path('src'), scope: ['**'], verify: ['node new.js'] });

    const undone = await box.json(['undo', runId]);

    expect(box.has('.git/MERGE_HEAD')).toBe(false);
    expect(messageOf(undone, 'GIT_OPERATION_CHANGED')).toContain('only a part of the work tree');
  });

  test('an undo does not become part of a merge that was begun after the run', async () => {
    const box = diverged();
    box.worker(FIX_AND_ANSWER);
    const { runId } = await box.run();
    tryGit(box, 'merge', 'other');
    const before = gitStateOf(box);

    expect(await box.json(['undo', runId])).toMatchObject({
      exit: 3,
      error: { code: 'GIT_OPERATION_UNDER_WAY', hint: expect.stringContaining('git merge --abort') },
    });
    expect(gitStateOf(box)).toEqual(before);

    box.git('merge', '--abort');
    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, restored: ['src/sum.js'] });
  });

  test('the conflicts of a merge that has since been committed do not come back', async () => {
    const box = diverged();
    tryGit(box, 'merge', 'other');
    box.worker(`write('README.md', 'resolved\\n'); git('add', 'README.md'); ${FIX_AND_ANSWER}`);
    const { runId } = await box.run(ANYWHERE);
    box.git('commit', '--no-edit');
    const before = gitStateOf(box);

    expect(await box.json(['undo', runId])).toMatchObject({ exit: 3, error: { code: 'UNDO_CONFLICT' } });
    expect(gitStateOf(box)).toEqual(before);
  });
});

describe('what the worker did to the repository is taken back', () => {
  const sparse = (box) => box.git('sparse-checkout', 'set', 'src', 'test');
  const stash = (box) => {
    box.write('README.md', 'set aside\n');
    box.git('stash', 'push', '--message=for later');
  };
  const flag = (box) => {
    box.git('update-index', '--assume-unchanged', 'README.md');
    box.git('update-index', '--skip-worktree', 'package.json');
    box.write('announced.txt', 'soon\n');
    box.git('add', '--intent-to-add', 'announced.txt');
  };

  test.each([
    ['a wider sparse checkout', sparse, "git('sparse-checkout', 'add', 'docs');"],
    ['a sparse checkout turned off', sparse, "git('sparse-checkout', 'disable');"],
    ['a sparse checkout turned on', () => {}, "git('sparse-checkout', 'set', 'src', 'test');"],
    ['a stash that was popped', stash, "git('stash', 'pop');"],
    ['the flags of index entries', flag, "fs.rmSync('.git/index'); git('add', '--all');"],
    ['a setting', () => {}, "git('config', 'core.hooksPath', '/nowhere');"],
    ['a merge that it began', () => {}, "git('merge', '--no-commit', '--no-ff', 'other');"],
    ['a switch of branch', () => {}, "git('switch', 'other');"],
    ['a commit on a branch of its own', () => {}, `git('switch', '-c', 'fix'); ${FIX} git('commit', '-am', 'Fix');`],
  ])('%s', async (_, prepare, work) => {
    const box = sandbox({ files: { ...SUM_FILES, 'docs/guide.md': 'guide\n' } });
    box.git('switch', '--quiet', '--create', 'other');
    box.write('other.txt', 'other\n');
    box.commit();
    box.git('switch', '--quiet', 'main');
    prepare(box);
    const before = gitStateOf(box);
    box.worker(`${work} ${FIX_AND_ANSWER}`);
    const { runId } = await box.run(ANYWHERE);

    expect((await box.json(['undo', runId, '--dry-run'])).gitState.length).toBeGreaterThan(0);
    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, warnings: [] });
    expect(gitStateOf(box)).toEqual(before);
    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, undoId: null });
  });

  test('a sparse checkout goes back with the violations that it caused', async () => {
    const box = sandbox({ files: { ...SUM_FILES, 'docs/guide.md': 'guide\n' } });
    sparse(box);
    box.worker(`git('sparse-checkout', 'add', 'docs'); ${FIX_AND_ANSWER}`);

    await box.json(['undo', (await box.run()).runId, '--violations']);

    expect(box.git('status', '--short')).toBe(' M src/sum.js');
    expect(box.git('sparse-checkout', 'list')).toBe('src\ntest');
  });
});

test('what an undo leaves in the repository, it names with the way back', async () => {
  const box = diverged();
  const other = box.git('rev-parse', 'other');
  box.git('tag', 'v1', 'other');
  box.write('README.md', 'unsaved\n');
  box.worker(
    `git('stash'); git('branch', '-D', 'other'); git('tag', '-d', 'v1'); git('config', 'a.b', 'worker'); ${FIX_AND_ANSWER}`,
  );
  const { runId } = await box.run(ANYWHERE);
  box.git('config', 'c.d', 'user');

  const undone = await box.json(['undo', runId]);

  expect(codesOf(undone.warnings)).toEqual(['BRANCH_CHANGED', 'STASH_CHANGED', 'GIT_CONFIG_CHANGED']);
  expect(messageOf(undone, 'BRANCH_CHANGED')).toContain(`git branch -f other ${other}, git tag -f v1 ${other}`);
  expect([box.read('README.md'), box.git('config', 'c.d')]).toEqual(['unsaved\n', 'user']);
});

test('committed files come back once the git configuration that the worker broke is mended', async () => {
  const box = sandbox();
  const config = box.read('.git/config');
  box.worker(`write('.git/config', '[broken'); ${FIX_AND_ANSWER}`);
  const { runId } = await box.run();
  expect(messageOf(await box.json(['undo', runId]), 'CONTENT_LOST')).toContain('bad config');
  box.write('.git/config', config);

  expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, restored: ['src/sum.js'] });
});

test('no reset is advised that would drop a commit made after the run', async () => {
  const box = sandbox();
  box.worker(`${FIX} git('commit', '-am', 'Fix'); answer({ modifiedFiles: ['src/sum.js'] });`);
  const { runId } = await box.run();
  box.write('mine.txt', 'mine\n');
  box.commit();

  expect(messageOf(await box.json(['undo', runId]), 'HEAD_MOVED')).toMatch(
    /Before the run it was at \w{40} \(main\)\.$/,
  );
});
