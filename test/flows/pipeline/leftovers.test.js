import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

const IGNORING = { '.gitignore': '*.local\n' };

async function reviewed(box, task = 'a') {
  box.settings({ approval: 'human' });
  await box.add(task);
  expect((await box.go()).states).toEqual({ a: 'review_passed' });
  return (await box.show('a')).worktree;
}

function startRepository(box, folder) {
  box.write(`${folder}/idea.txt`, 'Mine.');
  for (const command of ['init', 'add .', 'commit -m idea']) box.git('-C', folder, ...command.split(' '));
}

test("a person's own repository keeps the worktree that it is in", async () => {
  const box = pipelineBox();
  const worktree = await reviewed(box);
  startRepository(box, `${worktree}/spike`);
  await box.pipeline('approve', 'a');

  const { code, stderr } = await box.cli(['pipeline', 'run']);
  expect(code).toBe(0);
  expect(stderr).toMatch(/WORKTREE_KEPT.*spike/);
  expect(box.git('-C', `${worktree}/spike`, 'show', 'HEAD:idea.txt')).toBe('Mine.');
});

test('a clone that the setup made does not', async () => {
  const box = pipelineBox({ pipeline: { setup: 'test -d vendor || git clone --quiet "$SIGNALS/../lib" vendor' } });
  startRepository(box, '../lib');
  const worktree = await reviewed(box);
  expect(box.read(`${worktree}/vendor/idea.txt`)).toBe('Mine.');
  await box.pipeline('approve', 'a');

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.has(worktree)).toBe(false);
});

test("a retry keeps a person's own repository", async () => {
  const box = pipelineBox();
  startRepository(box, `${await reviewed(box)}/spike`);
  await box.pipeline('cancel', 'a');
  await box.pipeline('retry', 'a');

  const { stderr } = await box.cli(['pipeline', 'run']);
  expect(box.git('-C', `${/files are now in (\S+)\./.exec(stderr)?.[1]}/spike`, 'show', 'HEAD:idea.txt')).toBe('Mine.');
});

test.each([
  ['the merge', ['approve']],
  ['a retry', ['cancel', 'retry']],
])("a person's ignored files outlive %s, and those of a check or a copy do not", async (_, actions) => {
  const box = pipelineBox({ files: IGNORING, pipeline: { copy: ['copied.local'] } });
  box.write('copied.local', 'From the checkout.');
  const worktree = await reviewed(box, ['a', { verify: ['echo built > built.local'] }]);
  box.write(`${worktree}/src/notes.local`, 'Mine.');
  box.write(`${worktree}/.env`, 'MODE=mine');
  for (const action of actions) await box.pipeline(action, 'a');

  const { stderr } = await box.cli(['pipeline', 'run']);
  const shelf = /FILES_KEPT.* kept in (\S+)$/m.exec(stderr)?.[1];
  expect([box.read(`${shelf}/src/notes.local`), box.read(`${shelf}/.env`)]).toEqual(['Mine.', 'MODE=mine']);
  expect(['built.local', 'copied.local'].filter((file) => box.has(`${shelf}/${file}`))).toEqual([]);
});

test.each([
  ['', ''],
  [', even if the worker staged it', "execFileSync('git', ['add', '--force', 'src/needed.local']);"],
])('work that passes only with an ignored file goes back%s', async (_, staging) => {
  const box = pipelineBox({
    files: IGNORING,
    pipeline: { verify: ['test -d src'] },
    work: `${OWN_FILE}
      const { execFileSync } = await import('node:child_process');
      if (round === 1) { write('src/needed.local', 'Needed.'); ${staging} } else write('src/needed.txt', 'Needed.');`,
  });
  await box.add(['a', { verify: ['grep Needed src/needed.*'] }]);

  const { code, stderr } = await box.cli(['pipeline', 'run']);
  expect(code, stderr).toBe(0);
  expect(box.heard('a', 'implementation', 2)).toContain('needs a file that git ignores');
  expect(box.git('show', 'main:src/needed.txt')).toBe('Needed.');
  expect(box.read(`${/IGNORED_NOT_MERGED.* now in (\S+)\.$/m.exec(stderr)?.[1]}/src/needed.local`)).toBe('Needed.');
});

test('work that passes only with an ignored folder of its own goes back, and the folder is kept', async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'lib/\n' },
    pipeline: { verify: ['test -d src'] },
    work: `${OWN_FILE} write(round < 3 ? 'src/lib/needed.txt' : 'src/util/needed.txt', 'Needed ' + round);`,
  });
  await box.add(['a', { verify: ['grep Needed src/*/needed.txt'] }]);

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.git('show', 'main:src/util/needed.txt')).toBe('Needed 3');
  const shelves = (await box.show('a')).warnings.map(({ message }) => /now in (\S+)\.$/.exec(message)[1]);
  expect(shelves.map((shelf) => box.read(`${shelf}/src/lib/needed.txt`))).toEqual(['Needed 1', 'Needed 2']);
});

test('a folder that is too large to move out does not help the work either', async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'gen/\n' },
    pipeline: { verify: ['test -d src'] },
    work: `${OWN_FILE} for (let number = 0; number <= 1001; number++) write('gen/' + number, '');`,
  });
  await box.add(['a', { verify: ['test -f gen/0'] }]);

  expect(await box.go()).toMatchObject({ exit: 1, states: { a: 'failed' } });
});

test("a worker's ignored build is made again by the setup, and costs no revision", async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'dist/\n' },
    pipeline: { setup: 'test ! -f src/a.txt || { mkdir -p dist && cp src/a.txt dist; }' },
    work: `${OWN_FILE} write('dist/a.txt', 'Built.');`,
  });
  await box.add(['a', { verify: ['test -f dist/a.txt'] }]);

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(await box.show('a')).toMatchObject({ revisions: 0, warnings: [{ code: 'IGNORED_NOT_MERGED' }] });
});

test('the old tests get what the setup builds, in the clean checkout too', async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'dist/\n', 'test/built.sh': 'test -f dist/tool\n' },
    pipeline: { setup: 'mkdir -p dist && touch dist/tool' },
    work: `${OWN_FILE} write('test/built.sh', 'test -f dist/tool\\ntest -f dist/tool && test -f src/a.txt\\n');`,
  });
  await box.add(['a', { scope: ['**'], verify: ['sh test/built.sh'] }]);

  expect(await box.go()).toMatchObject({ exit: 0, states: { a: 'merged' } });
  expect(box.heard('a', 'review', 1)).toContain('the old tests pass on the new code');
});

test('work that passes only with an edit to a copied file goes back, and whoever approves is told', async () => {
  const box = pipelineBox({
    files: IGNORING,
    pipeline: { copy: ['src/mode.local'], approval: 'human' },
    work: `${OWN_FILE} write(round === 1 ? 'src/mode.local' : 'src/mode.txt', 'new');`,
  });
  box.write('src/mode.local', 'old');
  await box.add(['a', { verify: ['grep new src/mode.*'] }]);

  const { attention } = await box.go();
  const { worktree, revisions, warnings } = await box.show('a');
  expect([revisions, box.read(`${worktree}/src/mode.local`)]).toEqual([1, 'old']);
  expect(warnings).toMatchObject([{ code: 'COPY_EDITED' }]);
  expect(attention).toMatchObject([{ kind: 'approval', reason: expect.stringContaining(warnings[0].message) }]);
  expect(box.read(`${/now in (\S+)\.$/.exec(warnings[0].message)[1]}/src/mode.local`)).toBe('new');
});

test("in ignored folders, a person's files outlive the merge, and what the setup or a check made does not", async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'local/\nnotes/\ndeps/\nbuilt/\n' },
    pipeline: { copy: ['local'], setup: 'mkdir -p deps && echo x > deps/x' },
  });
  for (const file of ['local/edited.json', 'local/untouched.json']) box.write(file, 'From the checkout.');
  const worktree = await reviewed(box, ['a', { verify: ['mkdir -p built && echo x > built/x'] }]);
  for (const file of ['local/edited.json', 'notes/idea.md']) box.write(`${worktree}/${file}`, 'Mine.');
  await box.pipeline('approve', 'a');
  await box.go();

  const { warnings } = await box.show('a');
  const shelf = /kept in (\S+)$/.exec(warnings[0].message)[1];
  const kept = fs.readdirSync(shelf, { recursive: true }).sort();
  expect(kept).toEqual(['local', 'local/edited.json', 'notes', 'notes/idea.md']);
  expect(box.read(`${shelf}/local/edited.json`)).toBe('Mine.');
});

test("a retry keeps a person's edit to a tracked env file, though in no commit", async () => {
  const box = pipelineBox({ files: { '.env.test': 'MODE=committed' } });
  box.write(`${await reviewed(box)}/.env.test`, 'MODE=mine');
  for (const action of ['cancel', 'retry']) await box.pipeline(action, 'a');

  const { stderr } = await box.cli(['pipeline', 'run']);
  expect(box.read(`${/FILES_KEPT.* kept in (\S+)$/m.exec(stderr)?.[1]}/.env.test`)).toBe('MODE=mine');
  expect(box.git('log', '--all', '--patch')).not.toContain('MODE=mine');
});

test("a copied file that a worker committed is not merged, even under a person's commit", async () => {
  const box = pipelineBox({
    pipeline: { copy: ['src/key.txt'] },
    work: `${OWN_FILE}
      if (round === 1) {
        (await import('node:child_process')).execSync('git add --all && git commit --message=All');
        signal('committed');
        await hang();
      }`,
  });
  box.write('src/key.txt', 'Secret.');
  await box.add('a');
  const { ended } = box.start(['pipeline', 'run']);
  await box.signalled('committed');
  await box.pipeline('pause', 'a');
  await ended;
  box.git('-C', (await box.show('a')).worktree, 'commit', '--allow-empty', '--message=Mine');
  await box.pipeline('resume', 'a');

  const { states, attention } = await box.go();
  expect(states).toEqual({ a: 'blocked' });
  expect(attention).toMatchObject([{ reason: expect.stringContaining('committed src/key.txt') }]);
});
