import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { COMPLETED, commitsOf, INDEX, planned, stepFile } from '../../support/phases.js';

const WHOLE = [...commitsOf(0), COMPLETED];

function withUsersWork(options) {
  const box = planned({ steps: 1, ...options });
  box.write('README.md', 'Staged.\n');
  box.git('add', 'README.md');
  box.write('README.md', 'Unstaged.\n');
  box.write('notes.txt', 'Untracked.\n');
  return box;
}

function expectUsersWorkIntact(box) {
  expect([box.git('show', 'HEAD:README.md'), box.git('show', ':README.md'), box.read('README.md')]).toEqual([
    '# Demo',
    'Staged.',
    'Unstaged.\n',
  ]);
  expect(box.git('ls-files', 'notes.txt')).toBe('');
}

test.each([
  ['leaves git alone', ''],
  ['commits everything', "process.on('exit', () => { git('add', '-A'); git('commit', '-qm', 'All of it'); });"],
  [
    'commits everything on a branch of its own',
    "process.on('exit', () => { git('checkout', '-qb', 'mine'); git('add', '-A'); git('commit', '-qm', 'All'); });",
  ],
])("the user's uncommitted work stays as it was when the worker %s", async (_, before) => {
  const box = withUsersWork({ before });

  expect((await box.runPhase()).exit).toBe(0);

  expect([box.git('branch', '--show-current'), box.subjects()]).toEqual(['feat-mvp', WHOLE]);
  expect(box.git('status', '--short')).toBe('MM README.md\n?? notes.txt');
  expectUsersWorkIntact(box);
});

test("a step that changed a file with the user's edits blocks before committing", async () => {
  const box = withUsersWork({ before: "if (!text.includes('Committed')) fs.appendFileSync('notes.txt', 'More.');" });

  expect(await box.runPhase()).toMatchObject({ exit: 3, message: expect.stringContaining('notes.txt') });
  expect(box.subjects()).toEqual([]);

  box.git('add', 'notes.txt');
  box.git('commit', '--quiet', '--message=Notes', 'notes.txt');
  await box.json(['phase', 'retry', 'mvp', '--note', 'Committed it.']);
  expect((await box.runPhase()).exit).toBe(0);
  expect(box.git('show', 'HEAD:src/0.txt')).toBe('done');
});

test("a report that the checks write is neither committed nor taken for the user's", async () => {
  const box = planned({
    config: { phases: { validate: 'echo run >> report.txt' } },
    before: "if (number === '1') write('report.txt', 'again');",
  });

  expect((await box.runPhase()).exit).toBe(0);
  expect(box.git('status', '--short')).toBe('?? report.txt');
});

describe('the work is kept and the cause shown when', () => {
  test.each([
    ['a commit hook fails', (box) => box.hook('pre-commit', 'echo "Lint says no" >&2; exit 1'), /Lint says no/],
    ['a commit hook hangs', (box) => box.hook('pre-commit', 'sleep 600'), /did not finish within 3 s/],
    [
      "a commit hook stages the user's files",
      (box) => box.hook('pre-commit', 'git add -A'),
      /added README\.md, notes\.txt/,
    ],
  ])('%s', async (_, obstruct, cause) => {
    const box = withUsersWork({ config: { phases: { commitTimeoutSeconds: 3 } } });
    obstruct(box);

    expect(await box.runPhase()).toMatchObject({
      exit: 3,
      error: { code: 'COMMIT_FAILED', message: expect.stringMatching(cause) },
    });
    expect([box.read('src/0.txt'), box.subjects(), box.statuses()]).toEqual(['done\n', [], ['pending']]);

    fs.rmSync(box.path('.git/hooks/pre-commit'));
    expect((await box.runPhase()).exit).toBe(0);
    expect([box.starts(), box.subjects()]).toEqual(['0', WHOLE]);
    expectUsersWorkIntact(box);
  });

  test("somebody holds the index's lock, which is not deleted", async () => {
    const box = planned({ steps: 1, before: "write('.git/index.lock', 'theirs');" });

    expect(await box.runPhase()).toMatchObject({
      exit: 3,
      error: { code: 'INDEX_LOCKED', message: expect.stringContaining('index.lock') },
    });
    expect(box.read('.git/index.lock')).toBe('theirs');

    fs.rmSync(box.path('.git/index.lock'));
    expect((await box.runPhase()).exit).toBe(0);
    expect(box.starts()).toBe('0');
  });
});

describe('a tree that a commit hook has rewritten is checked again', () => {
  const onCode = (script) => `git diff --cached --name-only | grep -q src/0.txt || exit 0\n${script}`;

  test.each([
    ['stages it', 'echo "done, formatted" > src/0.txt; git add src/0.txt'],
    ['does not stage it', 'echo "done, formatted" > src/0.txt'],
    [
      'fails once so that somebody looks',
      'grep -q formatted src/0.txt && exit 0; echo "done, formatted" > src/0.txt; exit 1',
    ],
    ['rewrites it every time', 'echo formatted >> src/0.txt; git add src/0.txt'],
  ])('and committed as it passed, if the hook %s', async (_, script) => {
    const box = planned({ steps: 1, config: { phases: { validate: 'cp src/0.txt "$SIGNALS/checked"' } } });
    box.hook('pre-commit', onCode(script));

    expect((await box.runPhase()).exit).toBe(0);

    expect(box.git('show', 'HEAD:src/0.txt')).toContain('formatted');
    expect(await box.signalled('checked')).toBe(box.read('src/0.txt'));
    expect([box.starts(), box.subjects(), box.git('status', '--short')]).toEqual(['0', WHOLE, '']);
  });

  test('and never committed if it no longer passes', async () => {
    const box = planned({ steps: 1, config: { maxAttempts: 1 } });
    box.hook('pre-commit', onCode('echo broken > src/0.txt; git add src/0.txt'));

    expect((await box.runPhase()).exit).toBe(1);
    expect([box.subjects(), box.statuses()]).toEqual([[], ['error']]);
  });
});

test("a step that wiped the user's work blocks, and after an undo goes on with that work intact", async () => {
  const box = withUsersWork({
    before: "if (!text.includes('Leave them')) { git('checkout', 'HEAD', 'README.md'); fs.rmSync('notes.txt'); }",
  });

  const { exit, message, steps } = await box.runPhase();
  expect({ exit, message }).toEqual({
    exit: 3,
    message: expect.stringMatching(/README\.md, notes\.txt.*agentctl undo/),
  });

  await box.json(['undo', steps[0].runId]);
  await box.json(['phase', 'retry', 'mvp', '--note', 'Leave them alone.']);
  expect((await box.runPhase()).exit).toBe(0);
  expectUsersWorkIntact(box);
});

test("a step blocks as soon as an attempt has wiped the user's work, before another can write over it", async () => {
  const box = withUsersWork({ work: "fs.rmSync('notes.txt'); answer();" });

  expect(await box.runPhase()).toMatchObject({ exit: 3, message: expect.stringMatching(/notes\.txt.*agentctl undo/) });
  expect([box.starts(), box.statuses()]).toEqual(['0', ['blocked']]);
});

test('a step goes on after deleting a file that git ignores', async () => {
  const box = planned({ steps: 1, files: { '.gitignore': '*.out\n' }, before: "fs.rmSync('old.out');" });
  box.write('old.out', 'Built.\n');

  expect(await box.runPhase()).toMatchObject({ exit: 0 });
});

test("a worker's commit that can no longer be folded back is not taken for the step's", async () => {
  const box = planned({
    steps: 1,
    before: `git('commit', '--allow-empty', '-qm', '${WHOLE[0]}'); signal('working'); await waitFor('go');`,
  });
  const first = box.start(['phase', 'run', 'mvp']);
  await box.signalled('working');
  first.child.kill('SIGKILL');
  box.signal('go');
  await box.json(['await', (await box.json(['status'])).runs[0].runId]);
  box.git('commit', '--quiet', '--allow-empty', '--message=Mine');

  expect(await box.runPhase()).toMatchObject({ exit: 3, message: expect.stringContaining('nobody has checked') });
});

test('a file that was added by hand between runs is named as left out', async () => {
  const box = planned({ steps: 1 });
  box.hook('pre-commit', 'exit 1');
  expect(await box.runPhase()).toMatchObject({ error: { code: 'COMMIT_FAILED' } });
  box.hook('pre-commit', 'exit 0');
  box.write('src/helper.txt', '');

  expect(await box.cli(['phase', 'run', 'mvp'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/LEFT_UNCOMMITTED.*src\/helper\.txt/),
  });
});

test.each([
  ['is brought up to date if it was merged', ['merge', '--quiet'], { exit: 0, steps: [{}, { status: 'completed' }] }],
  ['is refused if it has diverged', ['merge', '--quiet', '--squash'], { exit: 3, error: { code: 'BRANCH_STALE' } }],
])('an old branch that lacks a new step %s', async (_, merge, outcome) => {
  const box = planned({ steps: 1, files: { 'phases/mvp/step1.md': stepFile(1) } });
  await box.runPhase();
  box.git('switch', '--quiet', 'main');
  box.git(...merge, 'feat-mvp');
  box.write(
    INDEX,
    JSON.stringify({ ...box.index(), steps: [...box.index().steps, { step: 1, name: 'later', status: 'pending' }] }),
  );
  box.commit();

  expect(await box.runPhase()).toMatchObject(outcome);
});
