import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withBubblewrap } from '../../sandbox/support.js';
import { openBoard } from '../../support/board.js';
import { COMPLETED, commitsOf, DO_STEP, INDEX, planned, stepFile } from '../../support/phases.js';
import { worktreesIn } from '../../worktree/support.js';

const subjectsOnBranch = (box, base = 'main') =>
  box.git('log', '--reverse', '--format=%s', `${base}..feat-mvp`).split('\n');
const checkoutOf = (box) =>
  [
    ['status', '--short', '--branch'],
    ['rev-parse', 'HEAD'],
    ['diff', 'HEAD'],
    ['stash', 'list'],
  ].map((args) => box.git(...args));

test('an uncommitted plan runs while the user works elsewhere, survives a kill, and leaves a branch to merge', async () => {
  const box = planned({
    commit: false,
    files: { '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': '', 'src/1.txt': 'to do\n' },
    config: { phases: { validate: ['node node_modules/dep/index.js'] } },
    before: `if (number === '1') {
      (await import('node:child_process')).execSync('git commit --quiet --allow-empty --message=unchecked');
      signal('at-work'); await waitFor('go');
    }`,
  });
  box.git('add', 'README.md', '.gitignore', 'src');
  box.git('commit', '--quiet', '--message=first');
  box.git('init', '--quiet', '--bare', '../remote');
  box.git('remote', 'add', 'origin', '../remote');
  box.write('README.md', 'typing');

  const flow = box.start(['phase', 'run', 'mvp', '--worktree']);
  await box.signalled('at-work');
  flow.child.kill('SIGKILL');
  expect((await flow.ended).stderr).toMatch(/UNCOMMITTED_LEFT_OUT.*README.md/s);
  expect(subjectsOnBranch(box)).toEqual(commitsOf(0));

  box.git('switch', '--quiet', '--create', 'mine');
  box.git('stash', '--quiet', '--include-untracked');
  const [running] = (await box.json(['phase', 'status'])).phases;
  expect(running).toMatchObject({ status: 'running', steps: [{ status: 'completed' }, { isRunning: true }] });
  expect((await box.json(['path', 'mvp'])).path).toBe(running.worktree);
  box.git('stash', 'apply', '--quiet');
  const before = checkoutOf(box);
  box.signal('go');

  const ended = await box.runPhase('--push');
  expect(ended).toMatchObject({ exit: 0, status: 'completed', worktree: null });
  expect([checkoutOf(box), box.starts(), worktreesIn(box)]).toEqual([before, '01', []]);
  expect(subjectsOnBranch(box)).toEqual([...commitsOf(0, 1), COMPLETED]);
  expect(box.git('show', 'feat-mvp:README.md')).toBe('# Demo');
  expect(box.git('-C', '../remote', 'rev-parse', 'feat-mvp')).toBe(box.git('rev-parse', 'feat-mvp'));
  const { status, steps } = await box.json(['phase', 'status', 'mvp']);
  expect(status).toBe('completed');
  expect((await box.cli(['diff', steps[1].runId, '--task'])).stdout).toContain('-to do\n+done');

  execSync(ended.next, { cwd: box.repo, env: box.env, stdio: 'pipe' });
  expect([box.statuses(), box.git('status', '--short')]).toEqual([['completed', 'completed'], ' M README.md']);
});

test('a stopped phase takes the corrections, packages and commits of the user, and loses nothing with its worktree', async () => {
  const box = planned({
    files: { '.gitignore': 'node_modules\n' },
    config: { worktree: true, phases: { validate: ['node_modules/.bin/tool'] } },
    work: `if (number === '1' && !text.includes('In blue')) answer({ status: 'blocked', summary: 'Which colour?' }); else { ${DO_STEP} }`,
  });
  expect(await box.runPhase()).toMatchObject({ exit: 4, error: { code: 'CHECK_SETUP' } });
  expect(box.starts()).toBe('');

  box.write('node_modules/.bin/tool', '#!/bin/sh\n');
  fs.chmodSync(box.path('node_modules/.bin/tool'), 0o755);
  const { exit, worktree } = await box.runPhase();
  expect([exit, box.git('status', '--short', '--branch')]).toEqual([3, '## main']);
  expect(await (await openBoard(box)).needs()).toMatchObject([
    { kind: 'question', offers: [{ action: 'retry' }, { action: 'skip' }, { action: 'close' }] },
  ]);
  expect((await box.json(['phase', 'retry', 'mvp'])).step).toMatchObject({ step: 1 });

  box.write('phases/mvp/step1.md', stepFile(1).replace('Then', `In blue, as in ${box.repo}/README.md. Then`));
  box.write(INDEX, box.read(INDEX).replace('part-1', 'blue'));
  box.commit();
  box.write(path.join(worktree, 'scratch.txt'), 'by hand');
  const users = ['-C', '../look'];
  box.git('worktree', 'add', '--quiet', '../look', 'feat-mvp');
  box.git(...users, 'commit', '--quiet', '--allow-empty', '--message=by the user');

  expect(await box.runPhase('--no-worktree')).toMatchObject({ exit: 3, error: { code: 'BRANCH_CHECKED_OUT' } });
  expect(box.git(...users, 'status', '--short')).toBe('');
  box.git(...users, 'switch', '--quiet', '--detach');

  const { code, stderr } = await box.cli(['phase', 'run', 'mvp']);
  expect(await box.signalled('prompt1')).toContain(`as in ${worktree}/README.md`);
  expect([code, box.starts(), worktreesIn(box)]).toEqual([0, '011', []]);
  expect(subjectsOnBranch(box)).toEqual([
    ...commitsOf(0),
    'by the user',
    'feat(mvp): step 1 — blue',
    commitsOf(1)[1],
    COMPLETED,
  ]);
  expect(box.read(path.join(/kept in\s+(\S+)/.exec(stderr)[1], 'scratch.txt'))).toBe('by hand');
});

test('a phase keeps its sandbox, and the progress of a plan that git ignores comes back to the checkout', async () => {
  const box = planned({ files: { '.gitignore': 'phases\n' }, config: { worktree: true, proof: false } });
  withBubblewrap(box).configure({ sandbox: { write: [box.signals] } });
  const stepOne = box.read('phases/mvp/step1.md');
  box.write(INDEX, box.read(INDEX).replace(/("part-1",\s+"status": )"pending"/, '$1"blocked"'));
  expect((await box.runPhase()).exit).toBe(3);

  box.configure({ sandbox: undefined });
  await box.json(['phase', 'retry', 'mvp']);
  const { steps } = await box.runPhase();
  expect((await box.json(['await', steps[1].runId])).sandbox).toBe('bubblewrap');

  box.git('switch', '--quiet', 'feat-mvp');
  const { code, stderr } = await box.cli(['phase', 'run', 'mvp']);
  expect(stderr).toContain('NOT_IN_WORKTREE');
  expect([code, box.starts(), box.statuses()]).toEqual([0, '01', ['completed', 'completed']]);
  expect(box.read('phases/mvp/step1.md')).toBe(stepOne);
});

test("a folder that a worker scaffolds with its own repository is in the step's commit, also after another attempt", async () => {
  const step = "---\nscope: [src]\nverify: ['test -f src/app/index.js -a -f src/done.txt']\n---\n# Scaffold the app\n";
  const box = planned({ steps: 1, files: { 'phases/mvp/step0.md': step } });
  box.worker(`if (fs.existsSync('src/app')) write('src/done.txt', '');
    else { write('src/app/index.js', ''); git('-C', 'src/app', 'init', '--quiet'); }
    answer({});`);

  const { code, stderr } = await box.cli(['phase', 'run', 'mvp', '--worktree']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('NESTED_GIT_MOVED') });
  expect(box.git('diff', '--name-only', 'main', 'feat-mvp', '--', 'src')).toBe('src/app/index.js\nsrc/done.txt');
});

test('an unclear step stops the phase before any worker, a listed check fails wrong work, and the phase is given up', async () => {
  const step = (line) => `# Step 1\n\nWrite src/1.txt.\n\n## 검증\n\n- ${line}\n`;
  const box = planned({
    config: { maxAttempts: 1 },
    files: { 'phases/mvp/step1.md': step('`grep right src/1.txt` ei osumia') },
  });
  const { exit, error } = await box.runPhase('--worktree');
  expect([exit, error.code, error.problems[0].line, box.starts()]).toEqual([2, 'STEP_INVALID', 7, '']);

  box.write('phases/mvp/step1.md', step('`grep right src/1.txt`'));
  const failed = await box.runPhase('--worktree');
  expect(failed).toMatchObject({ exit: 1, steps: [{ status: 'completed' }, { status: 'error' }] });

  const { code, stderr } = await box.cli(['phase', 'close', 'mvp']);
  expect([code, fs.existsSync(failed.worktree), subjectsOnBranch(box)]).toEqual([0, false, commitsOf(0)]);
  expect(stderr).toMatch(/FILES_KEPT.*src\/1\.txt/s);
  expect(await box.json(['phase', 'status', 'mvp'])).toMatchObject({ status: 'pending', worktree: null });
  expect(await box.json(['phase', 'close', 'mvp'])).toMatchObject({ exit: 3, error: { code: 'WRONG_STATE' } });
});
