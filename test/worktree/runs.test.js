import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';
import { deliverable, FIXED, keptFolder, project, readIn, worktreesIn } from './support.js';

test('a run begins with uncommitted, staged and untracked files, and only accept changes the workspace', async () => {
  const box = sandbox();
  box.write('README.md', 'staged');
  box.git('add', 'README.md');
  box.write('README.md', 'edited');
  box.write('notes.txt', 'untracked');
  const status = box.git('status', '--short');
  box.worker(`signal('status', git('status', '--short').trimEnd()); ${FIX_AND_ANSWER}`);

  const contract = box.contract({ folder: box.path('tasks') });
  const result = await deliverable(box, contract, ['--worktree']);
  expect(await box.signalled('status')).toBe(`${status}\n?? tasks/`);
  expect(result).toMatchObject({ modifiedFiles: ['src/sum.js'], warnings: [], proof: { verdict: 'proved' } });
  expect(path.dirname(result.resultArtifact)).toBe(box.path('tasks'));
  expect([readIn(result, 'README.md'), box.read('src/sum.js')]).toEqual(['edited', SUM_FILES['src/sum.js']]);
  expect((await box.cli(['path', 'sum'])).stdout).toBe(`${result.worktree}\n`);
  expect((await box.cli(['diff', result.runId])).stdout).toContain(`+${FIXED}`);

  // From within the worktree, as after `cd "$(agentctl path sum)"`.
  const accepted = await box.json(['accept', result.runId], { cwd: result.worktree });
  expect(accepted).toMatchObject({
    state: 'accepted',
    checkedAgain: null,
    applied: { files: ['src/sum.js'] },
    warnings: [],
  });
  expect(box.git('status', '--short')).toBe('MM README.md\n M src/sum.js\n?? notes.txt\n?? tasks/');
  expect(worktreesIn(box)).toEqual([]);
  expect((await box.cli(['diff', result.runId, '--task'])).stdout).toContain(`+${FIXED}`);
  expect(await box.json(['verify-hash', '--strict'])).toMatchObject({ exit: 0 });
  expect(await box.json(['dispatch', contract])).toMatchObject({ runId: result.runId });

  const undone = await box.json(['undo', result.runId]);
  expect(undone).toMatchObject({ workspace: box.repo, restored: ['src/sum.js'] });
  expect(box.read('src/sum.js')).toBe(SUM_FILES['src/sum.js']);
  expect(await box.json(['verify-hash', '--strict'])).toMatchObject({ exit: 1 });
  await box.json(['undo', undone.undoId]);
  expect(box.read('src/sum.js')).toBe(FIXED);
});

test('tasks run side by side up to the limit, while the user commits and switches branches', async () => {
  const box = project({ config: { concurrency: 2, proof: false } });
  box.worker(`const id = process.env.AGENTCTL_TASK_ID; signal(id); await waitFor('go-' + id);
    write('src/' + id + '.js', ''); answer({ modifiedFiles: ['src/' + id + '.js'] });`);
  const runs = {};
  for (const task of ['one', 'two', 'three']) runs[task] = await box.dispatch({ task, verify: [`cat src/${task}.js`] });

  await Promise.all([box.signalled('one'), box.signalled('two')]);
  box.git('switch', '--quiet', '--create', 'other');
  box.write('README.md', 'committed meanwhile');
  box.commit();
  expect(await box.json(['status', runs.three])).toMatchObject({ status: 'QUEUED' });

  for (const task of Object.keys(runs)) box.signal(`go-${task}`);
  for (const runId of Object.values(runs))
    expect(await box.json(['await', runId])).toMatchObject({ deliverable: true, warnings: [] });

  const accepted = await Promise.all([runs.one, runs.two].map((runId) => box.json(['accept', runId])));
  expect(accepted.map(({ checkedAgain }) => checkedAgain.passed)).toEqual([true, true]);
  expect(
    accepted
      .flatMap(({ checkedAgain }) => checkedAgain.changedFiles)
      .sort()
      .join(),
  ).toMatch(/^README.md,README.md,src\/(one|two).js$/);
  expect(box.git('status', '--short')).toBe('?? src/one.js\n?? src/two.js');
});

test('a retry, an undo, a recheck and a takeover all go on in the same worktree', async () => {
  const box = project({ config: { worktree: false, maxAttempts: 2 } });
  box.worker(`write('src/try' + attempt + '.js', ''); if (attempt === 2) write('README.md', 'x'); answer({});`);
  const first = await box.run({}, ['--worktree']);
  const second = await box.json(['retry', first.runId, '--wait']);
  expect(second).toMatchObject({ worktree: first.worktree, workerError: { code: 'SCOPE_VIOLATION' } });
  expect(second.taskModifiedFiles).toEqual(['README.md', 'src/try1.js', 'src/try2.js']);

  await box.json(['undo', second.runId, '--violations']);
  expect(await box.json(['recheck', second.runId])).toMatchObject({
    worktree: first.worktree,
    workerError: { code: 'CHECK_FAILED' },
  });

  const takeover = await box.json(['takeover', 'sum']);
  expect([takeover.workspace, takeover.brief]).toEqual([first.worktree, expect.stringContaining(first.worktree)]);
  box.write(path.join(first.worktree, 'src/sum.js'), FIXED);
  const validated = await deliverable(box, takeover.drafts[1], ['--worker', 'none']);

  await box.json(['accept', validated.runId]);
  expect(box.git('status', '--short')).toBe(' M src/sum.js\n?? src/try1.js\n?? src/try2.js');
});

test("closing keeps the task's work and a person's files and commits, and reopening brings the work back", async () => {
  const box = project({ files: { '.gitignore': '*.local\n*.log\n' } });
  const result = await deliverable(box, { verify: ['echo x > check.log; echo y > report.txt; node test/sum.test.js'] });
  box.write(path.join(result.worktree, 'mine.local'), 'by hand');
  box.git('-C', result.worktree, 'commit', '--quiet', '--allow-empty', '--message=Mine');

  const kept = keptFolder((await box.json(['task', 'close', 'sum'])).warnings);
  expect(fs.readdirSync(kept).sort()).toEqual(['.git', 'mine.local', 'src']);
  expect(box.git('-C', kept, 'log', '-1', '--format=%s')).toBe('Mine');
  expect([worktreesIn(box), box.git('status', '--short')]).toEqual([[], '']);
  expect(await box.json(['path', 'sum'])).toMatchObject({ exit: 2, error: { code: 'WORKSPACE_NOT_FOUND' } });

  await box.json(['gc']);
  await box.json(['task', 'reopen', 'sum', '--reason', 'Wanted after all']);
  const again = await box.json(['recheck', result.runId]);
  expect(again).toMatchObject({ deliverable: true, taskModifiedFiles: ['src/sum.js'], proof: { verdict: 'proved' } });

  await box.json(['accept', again.runId]);
  expect(box.git('status', '--short')).toBe(' M src/sum.js');
  await box.json(['gc', '--older-than', '0']);
  expect(fs.readdirSync(path.join(box.home, 'worktree-records'))).toEqual([]);
  expect(fs.existsSync(kept)).toBe(true);
});

test('a commit that only a tag of the worktree holds is kept', async () => {
  const box = project();
  const { worktree } = await deliverable(box);
  box.git('-C', worktree, 'tag', 'mine', box.git('-C', worktree, 'commit-tree', '-m', 'Mine', 'HEAD^{tree}'));

  const kept = keptFolder((await box.json(['task', 'close', 'sum'])).warnings);

  expect(box.git('-C', kept, 'log', '--format=%s', 'mine')).toBe('Mine');
});

test("a worker's git commands reach neither the user's stash, settings, hooks nor branches", async () => {
  const box = project();
  box.write('README.md', 'stashed');
  box.git('stash', '--quiet');
  box.git('config', 'user.signingkey', 'a "quoted" \\ value');
  const state = () =>
    ['stash list', 'config --local --list', 'for-each-ref', 'worktree list'].map((words) =>
      box.git(...words.split(' ')),
    );
  const before = state();

  box.worker(`signal('key', git('config', 'user.signingkey'));
    try { git('stash', 'pop'); } catch {}
    git('config', 'core.hooksPath', '.husky/_'); git('tag', 'v1'); git('branch', 'extra'); ${FIX_AND_ANSWER}`);
  const result = await deliverable(box);

  expect(result.modifiedFiles).toEqual(['src/sum.js']);
  expect(await box.signalled('key')).toBe('a "quoted" \\ value\n');
  expect(state()).toEqual(before);
});

test("a write to the user's checkout by its path is named, and what it replaced is kept", async () => {
  const box = project();
  box.write('notes.txt', 'mine');
  box.worker(`write(${JSON.stringify(box.path('notes.txt'))}, 'overwritten'); ${FIX_AND_ANSWER}`);

  const { warnings } = await deliverable(box);
  expect(warnings).toEqual([{ code: 'CHANGED_OUTSIDE_WORKSPACE', message: expect.stringContaining('notes.txt') }]);
  expect(box.read(path.join(/is in (\S+)/.exec(warnings[0].message)[1], 'notes.txt'))).toBe('mine');
});

test('a contract that names the workspace by its path is about the worktree', async () => {
  const box = project({ worker: `signal('prompt', prompt()); ${FIX_AND_ANSWER}` });
  const result = await deliverable(box, {
    body: `Edit ${box.path('src/sum.js')}.`,
    verify: [`node ${box.path('test/sum.test.js')}`],
  });
  expect(await box.signalled('prompt')).toContain(`Edit ${result.worktree}/src/sum.js.`);
});

test('a task that has changed the workspace cannot have that taken for old code in a worktree', async () => {
  const box = project({ worker: "write('src/half.js', ''); answer({});" });
  const first = await box.run({}, ['--no-worktree']);
  expect(first.worktree).toBe(null);
  expect(await box.run({}, ['--worktree'])).toMatchObject({ exit: 3, error: { code: 'WORK_IN_WORKSPACE' } });

  await box.json(['undo', first.runId]);
  expect((await box.run({}, ['--worktree'])).worktree).toEqual(expect.any(String));
});

test('a workspace that is a folder of a repository gets the whole tree, and what changed beside it is kept', async () => {
  const files = Object.fromEntries(Object.entries(SUM_FILES).map(([file, text]) => [`app/${file}`, text]));
  const box = sandbox({ files: { ...files, 'lib/shared.js': 'shared' } });
  box.worker(`fs.appendFileSync('../lib/shared.js', ' and more'); ${FIX_AND_ANSWER}`);

  const result = await deliverable(box, { workspace: box.path('app'), worktree: true });
  const accepted = await box.json(['accept', result.runId]);
  expect(accepted.checkedAgain.passed).toBe(true);
  expect(box.git('status', '--short')).toBe(' M app/src/sum.js');
  expect(box.read(path.join(keptFolder(accepted.warnings), 'lib/shared.js'))).toBe('shared and more');
});

test('it needs no git, and solve brings reviewed work back without trusting its settings', async () => {
  const box = project({
    git: false,
    worker: `${FIX} write('agentctl.config.json', '{"maxAttempts": 9}'); answer({});`,
  });
  box.worker("signal('reviewed', fs.readFileSync('src/sum.js')); report({});", 'critic');

  const contract = box.contract({ scope: ['src/**', 'agentctl.config.json'] });
  expect(await box.json(['solve', contract, '--reviewer', 'critic'])).toMatchObject({ outcome: 'accepted' });
  expect([await box.signalled('reviewed'), box.read('src/sum.js'), box.has('.git')]).toEqual([FIXED, FIXED, false]);
  expect((await box.cli(['settings', 'list'])).stdout).toContain('maxAttempts');
});

test('a task goes on after its project has moved, and after somebody has deleted its worktree', async () => {
  const box = project();
  const result = await deliverable(box);
  const moved = path.join(box.root, 'moved');
  fs.renameSync(box.repo, moved);
  box.repo = moved;
  expect(await box.json(['recheck', result.runId])).toMatchObject({ deliverable: true, worktree: result.worktree });

  fs.rmSync(result.worktree, { recursive: true });
  expect(await box.json(['accept', result.runId])).toMatchObject({ state: 'accepted' });
  expect(box.git('status', '--short')).toBe(' M src/sum.js');
});

test('what the checks write is no part of the change when the worker runs them too', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'lock.txt': 'old' } });
  const build =
    'mkdir -p build; test -e build/planted && exit 0; cp src/sum.js build; echo new > lock.txt; node test/sum.test.js';
  const runsBuild = (source) =>
    `write('src/sum.js', '${source}'); write('build/sum.js', '${source}'); write('build/planted', ''); write('lock.txt', 'mine');
     answer({ modifiedFiles: ['src/sum.js'] });`;

  box.worker(runsBuild('export const sum = () => 0;'));
  const first = await box.run({ verify: [build] });
  expect(first).toMatchObject({ workerError: { code: 'CHECK_FAILED' }, modifiedFiles: ['src/sum.js'], violations: [] });
  expect(codesOf(first.warnings)).toContain('CHECK_OUTPUT_PUT_BACK');

  box.worker(runsBuild(FIXED.trim()));
  const second = await box.json(['retry', first.runId, '--wait']);
  expect(second).toMatchObject({ deliverable: true, taskModifiedFiles: ['src/sum.js'], proof: { verdict: 'proved' } });
});

test("a worker's own file stays in a folder that the checks also write to, but not in a build tool's", async () => {
  const box = sandbox();
  const build = 'mkdir -p bin cmake; touch bin/tool cmake/CMakeCache.txt; node test/sum.test.js';
  box.worker(
    `${FIX} for (const file of ['bin/tool', 'bin/release.sh', 'cmake/CMakeCache.txt', 'cmake/new.o']) write(file, 'x'); answer({});`,
  );
  expect(await box.run({ scope: ['**'], verify: [build] })).toMatchObject({
    deliverable: true,
    modifiedFiles: ['bin/release.sh', 'src/sum.js'],
  });
});
