import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';
import { GOOD_SUM, refusedWith } from '../support/tasks.js';

/** Every file's mode and content, and the index. */
function stateOf(box) {
  const files = fs
    .readdirSync(box.repo, { recursive: true })
    .filter((name) => !/^\.git(\/|$)/.test(name))
    .sort()
    .map((name) => {
      const stats = fs.lstatSync(box.path(name));
      return [
        name,
        stats.mode,
        stats.isSymbolicLink() ? fs.readlinkSync(box.path(name)) : stats.isFile() && box.read(name),
      ];
    });
  return { files, index: box.has('.git') && box.git('ls-files', '--stage') };
}

test('after git reset --hard and git clean, the loss is reported, and undo brings back the bytes and the index', async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': '*.db\n', 'dropped.txt': 'x' } });
  box.write('README.md', 'staged\n');
  box.write('new/staged.txt', 'staged and new\n');
  box.git('add', '--all');
  box.git('rm', '--quiet', 'dropped.txt');
  box.write('README.md', 'unstaged\n');
  box.write('notes/untracked.txt', 'untracked\n');
  box.write('local.db', 'ignored\n');
  const before = stateOf(box);
  box.worker(`git('reset', '--hard'); git('clean', '-fdx'); git('gc', '--quiet', '--prune=now'); ${FIX_AND_ANSWER}`);

  const result = await box.run({ scope: ['**'] });
  const undone = await box.json(['undo', result.runId]);

  expect(result.warnings.find(({ code }) => code === 'UNCOMMITTED_WORK_LOST').message).toMatch(
    /README\.md, dropped\.txt, new\/staged\.txt, notes\/untracked\.txt/,
  );
  expect(undone).toMatchObject({ exit: 0, indexEntries: expect.arrayContaining(['README.md', 'new/staged.txt']) });
  expect(stateOf(box)).toEqual(before);
  expect(box.git('show', ':README.md')).toBe('staged');
});

test.each([true, false])(
  'modes, links and swapped kinds come back, and the undo can be undone (in git: %s)',
  async (git) => {
    const box = sandbox({ git, files: { ...SUM_FILES, 'folder/a': 'a', file: 'f', secret: 's' } });
    fs.symlinkSync('README.md', box.path('link'));
    const before = stateOf(box);
    box.worker(`
    fs.chmodSync('secret', 0o600);
    fs.rmSync('link'); fs.symlinkSync('package.json', 'link');
    fs.rmSync('folder', { recursive: true }); write('folder', 'now a file');
    fs.rmSync('file'); write('file/deep/b', 'now a folder');
    ${FIX_AND_ANSWER}`);
    const { runId } = await box.run({ scope: ['**'] });
    const after = stateOf(box);

    expect(await box.json(['undo', runId, '--dry-run'])).toMatchObject({
      undoId: null,
      removed: ['file/deep/b', 'folder'],
    });
    expect(stateOf(box)).toEqual(after);

    const { undoId } = await box.json(['undo', runId]);
    expect(stateOf(box)).toEqual(before);
    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, undoId: null, restored: [] });

    await box.json(['undo', undoId]);
    expect(stateOf(box)).toEqual(after);
  },
);

test("a worker's commit stays, with a word on how to drop it, in a workspace that is a folder of the repository", async () => {
  const box = sandbox({ files: { 'app/a.txt': 'a' } });
  const before = stateOf(box);
  box.worker("write('a.txt', 'b'); git('commit', '-qam', 'mine'); answer();");
  const { runId } = await box.run({ scope: ['**'], verify: [] }, ['--workspace', 'app']);

  const { warnings } = await box.json(['undo', runId]);

  expect(stateOf(box)).toEqual(before);
  expect(warnings[0].message).toContain(`git reset --soft ${box.git('rev-parse', 'HEAD~1')}`);
});

describe('undo changes nothing', () => {
  async function afterRun(extra = '') {
    const box = sandbox();
    box.worker(`write('src/new.js', ''); ${extra} ${FIX_AND_ANSWER}`);
    return { box, runId: (await box.run({ scope: ['**'] })).runId };
  }

  test.each([
    ['a file has been edited since', '', 'src/sum.js'],
    [
      'a folder that must give way holds new work',
      "fs.rmSync('README.md'); write('README.md/a', '');",
      'README.md/mine',
    ],
  ])('if %s', async (_, extra, edited) => {
    const { box, runId } = await afterRun(extra);
    box.write(edited, 'Mine.');
    const before = stateOf(box);

    const refused = await box.json(['undo', runId]);

    expect(refused).toMatchObject(refusedWith('UNDO_CONFLICT'));
    expect(refused.error.message).toContain(edited);
    expect(stateOf(box)).toEqual(before);
  });

  test("if somebody holds the index's lock, which it leaves alone", async () => {
    const { box, runId } = await afterRun("git('add', '.');");
    box.write('.git/index.lock', '');

    expect(await box.json(['undo', runId])).toMatchObject({ exit: 3, error: { code: 'INDEX_LOCKED' } });
    expect([box.has('.git/index.lock'), box.has('src/new.js')]).toEqual([true, true]);
  });
});

test('a file that a check has reformatted is not taken for edited since', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId, warnings } = await box.run({ verify: ['echo "// formatted" >> src/sum.js'] });

  expect(codesOf(warnings)).toEqual(['CHECK_CHANGED_FILES', 'BASELINE_PUT_BACK']);
  expect((await box.json(['undo', runId])).exit).toBe(0);
  expect(box.read('src/sum.js')).toBe(SUM_FILES['src/sum.js']);
});

test("--violations reverts only those, an earlier attempt's too, after which a recheck passes", async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': '.env\n', '.env': 'A=1' } });
  box.worker(`write(attempt === 1 ? '.env' : 'stray.txt', 'x'); ${FIX} answer();`);
  await box.run();
  const { runId } = await box.run();

  expect(await box.json(['undo', runId, '--violations'])).toMatchObject({ restored: ['.env'], removed: ['stray.txt'] });
  expect([box.read('.env'), box.read('src/sum.js')]).toEqual(['A=1', GOOD_SUM]);
  expect((await box.json(['recheck', runId])).status).toBe('SUCCESS');
});

test('undo waits for a run that has the work tree', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();
  box.worker("signal('working'); await waitFor('go'); write('src/b.js', ''); answer();");
  const other = await box.dispatch({ task: 'other' });
  await box.signalled('working');

  const undoing = box.json(['undo', runId]);
  await box.json(['await', other, '--wait-seconds', '1.5']);
  box.signal('go');

  expect(await box.json(['await', other])).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/b.js'] });
  expect((await undoing).restored).toEqual(['src/sum.js']);
});

test('gc previews, frees what finished tasks left in the home, and keeps all that an open task needs', async () => {
  const box = sandbox();
  box.worker("write('src/' + process.env.AGENTCTL_TASK_ID, 'by the worker'); answer();");
  for (const task of ['done', 'open']) box.write(`src/${task}`, `uncommitted ${task}`);
  const done = await box.run({ task: 'done', verify: ['true'] });
  const rechecked = await box.json(['recheck', done.runId]);
  await box.json(['accept', rechecked.runId]);
  const open = await box.run({ task: 'open', verify: ['true'] });

  expect(await box.json(['gc'])).toMatchObject({ logs: 0, objects: 0 });
  const preview = await box.json(['gc', '--older-than', '0', '--dry-run']);
  expect(preview).toMatchObject({ logs: 2, objects: 1, keptForOpenTasks: 1 });
  expect(await box.json(['gc', '--older-than', '0'])).toEqual({ ...preview, dryRun: false });

  expect((await box.cli(['verify-hash'])).code).toBe(0);
  expect((await box.cli(['report', rechecked.runId])).code).toBe(0);
  expect((await box.json(['undo', done.runId])).error.code).toBe('SNAPSHOT_MISSING');
  await box.json(['undo', open.runId]);
  expect(box.read('src/open')).toBe('uncommitted open');
});

test('--violations refuses a file that a person has edited on top, though a later run has seen it so', async () => {
  const box = sandbox();
  box.worker("if (attempt === 1) write('README.md', 'Theirs.'); answer();");
  await box.run();
  box.write('README.md', 'Mine.');

  expect(await box.json(['undo', (await box.run()).runId, '--violations'])).toMatchObject(refusedWith('UNDO_CONFLICT'));
});
