import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIX, until } from '../support/sandbox.js';
import { deliverable, FIXED, keptFolder, project, readIn, worktreesIn } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const editsNotes = (from, to) =>
  `write('src/notes.txt', fs.readFileSync('src/notes.txt', 'utf8').replace('${from}', '${to}'));`;
const hinted = ({ hint }) => /agentctl (retry \w+) --dispatch/.exec(hint)[1].split(' ');

test('edits to other lines of the same file are merged, and the combined tree is checked first', async () => {
  const box = project({ files: { 'src/notes.txt': LINES, 'src/old.txt': '' } });
  box.worker(
    `${FIX} ${editsNotes('one', 'ONE')} fs.rmSync('src/old.txt'); fs.chmodSync('src/notes.txt', 0o755); answer({});`,
  );
  const result = await deliverable(box, { verify: ['cat src/notes.txt > "$SIGNALS/checked"; node test/sum.test.js'] });
  box.write('src/notes.txt', LINES.replace('five', 'FIVE'));
  box.write(path.join(result.worktree, 'README.md'), 'by hand, outside the scope');

  expect(await box.json(['accept', result.runId])).toMatchObject({
    checkedAgain: { passed: true, changedFiles: ['src/notes.txt'] },
  });
  const merged = 'ONE\ntwo\nthree\nfour\nFIVE\n';
  expect([box.read('src/notes.txt'), await box.signalled('checked')]).toEqual([merged, merged]);
  expect(box.git('diff', '--summary')).toMatch(
    /mode change 100644 => 100755 src\/notes.txt\n delete mode 100644 src\/old.txt/,
  );
  expect(box.read('README.md')).toBe('by hand, outside the scope');
  expect(worktreesIn(box)).toEqual([]);
});

test('a conflict changes nothing, and the command that it names has the worker resolve it', async () => {
  const box = project({ files: { 'src/notes.txt': LINES, 'src/logo.bin': '\0old' } });
  box.worker(`${FIX} ${editsNotes('three', 'worker')} write('src/logo.bin', '\\0worker'); answer({});`);
  const first = await deliverable(box);
  box.write('src/notes.txt', LINES.replace('three', 'user'));
  box.write('src/logo.bin', '\0user');
  box.commit();

  const refused = await box.json(['accept', first.runId]);
  expect(refused).toMatchObject({
    exit: 3,
    error: { code: 'APPLY_CONFLICT', message: expect.stringContaining('src/logo.bin, src/notes.txt') },
  });
  expect(box.git('status', '--short')).toBe('');

  box.worker("signal('prompt', prompt()); answer({});");
  const idle = await box.json([...hinted(refused.error), '--wait']);
  expect(await box.signalled('prompt')).toMatch(/APPLY_CONFLICT[\s\S]*conflict markers[\s\S]*src\/notes.txt/);
  expect(readIn(idle, 'src/notes.txt')).toMatch(/<{7} the workspace\nuser\n={7}\nworker\n>{7} the task/);
  const unresolved = await box.json(['accept', idle.runId, '--note', 'Mine is right']);
  expect(unresolved).toMatchObject({ exit: 3, error: { code: 'APPLY_CONFLICT' } });

  box.worker(`write('src/notes.txt', ${JSON.stringify(LINES.replace('three', 'both'))}); answer({});`);
  const resolved = await box.json([...hinted(unresolved.error), '--wait']);
  expect(resolved).toMatchObject({
    worktree: first.worktree,
    taskModifiedFiles: ['src/notes.txt', 'src/sum.js'],
    proof: { verdict: 'proved' },
  });
  expect(await box.json(['accept', resolved.runId])).toMatchObject({ exit: 3, error: { code: 'CHANGE_DROPPED' } });
  expect(box.read(path.join(keptFolder(idle.warnings), 'src/logo.bin'))).toBe('\0worker');
  expect(await box.json(['accept', resolved.runId, '--note', 'Mine is right'])).toMatchObject({
    state: 'accepted',
    checkedAgain: null,
  });
  expect(['src/notes.txt', 'src/logo.bin', 'src/sum.js'].map((file) => box.read(file))).toEqual([
    LINES.replace('three', 'both'),
    '\0user',
    FIXED,
  ]);
});

test("a worker that drops the user's lines as it resolves a conflict is not accepted without a note", async () => {
  const box = project({ files: { 'src/notes.txt': LINES } });
  box.worker(`${FIX} ${editsNotes('one', 'worker')} answer({});`);
  const first = await deliverable(box);
  box.write('src/notes.txt', `${LINES.replace('one', 'user')}mine\n`);
  const { error } = await box.json(['accept', first.runId]);

  box.worker(`write('src/notes.txt', ${JSON.stringify(LINES.replace('one', 'both'))}); answer({});`);
  const resolved = await box.json([...hinted(error), '--wait']);
  expect(await box.json(['accept', resolved.runId])).toMatchObject({
    exit: 3,
    error: { code: 'CHANGE_DROPPED', message: expect.stringContaining('lines outside it') },
  });
  expect(box.read('src/notes.txt')).toContain('mine');
});

test('work that fails together with the workspace changes nothing, and a bent test cannot mend that', async () => {
  const box = project({ config: { maxAttempts: 1 } });
  const first = await deliverable(box, box.contract({ scope: ['**'], folder: box.path('tasks') }));
  const test = `${box.read('test/sum.test.js')}if (sum(1, 2, 3) !== 6) throw new Error('three numbers');\n`;
  box.write('test/sum.test.js', test);
  box.commit();

  const { exit, error } = await box.json(['accept', first.runId]);
  expect([exit, error.code, box.git('status', '--short')]).toEqual([3, 'COMBINED_CHECK_FAILED', '']);
  expect(error.message).toContain('three numbers');
  expect(error.hint).toContain('agentctl task reopen core/sum');

  await box.json(['task', 'reopen', 'sum', '--reason', 'The workspace has changed']);
  box.worker(`write('test/sum.test.js', ${JSON.stringify(test.replace('!== 6', '!== 3'))}); answer({});`);
  const bent = await box.json([...hinted(error), '--wait']);
  expect(bent.proof).toMatchObject({ verdict: 'held', reasons: [{ code: 'TESTS_WEAKENED' }] });
});

test("a package that the combined check lacks is not blamed on the task's work", async () => {
  const box = project({ files: { '.gitignore': 'node_modules/\n' }, config: { proof: false } });
  const { runId } = await deliverable(box);
  box.write('package.json', '{ "type": "module", "devDependencies": { "tool": "1" } }');
  box.write('test/sum.test.js', `import 'tool';\n${box.read('test/sum.test.js')}`);

  expect(await box.json(['accept', runId])).toMatchObject({
    exit: 4,
    error: { code: 'CHECK_SETUP', message: expect.stringContaining('needs the package "tool"') },
  });
  box.write('node_modules/tool/index.js', '');
  expect(await box.json(['accept', runId])).toMatchObject({ state: 'accepted' });
  expect(box.read('src/sum.js')).toBe(FIXED);
});

test('an edit in the worktree while accept waits or checks is neither applied nor lost', async () => {
  const box = project({ config: { proof: false } });
  const pauses =
    'if [ -e moved.txt ]; then touch "$SIGNALS/checking"; until [ -e "$SIGNALS/go" ]; do sleep 0.1; done; fi';
  const result = await deliverable(box, { verify: [`${pauses}; node test/sum.test.js`] });
  box.write('moved.txt', '');

  const accepting = box.json(['accept', result.runId]);
  await box.signalled('checking');
  box.write(path.join(result.worktree, 'src/sum.js'), 'broken');
  box.signal('go');
  expect(await accepting).toMatchObject({ exit: 3, error: { code: 'STALE_RESULT' } });
  expect([box.git('status', '--short'), readIn(result, 'src/sum.js')]).toEqual(['?? moved.txt', 'broken']);
});

const MANY = Array.from({ length: 150 }, (_, index) => `src/many/${index}.js`);

async function beginAccepting() {
  const box = project({ config: { proof: false } });
  box.worker(`${FIX} for (const file of ${JSON.stringify(MANY)}) write(file, file); answer({});`);
  const { runId } = await deliverable(box);
  return { box, runId, record: path.join(box.home, 'applying', `${runId}.json`) };
}

const changedIn = (box) => box.git('status', '--short', '--untracked-files=all').split('\n').filter(Boolean).length;

test('the change is written whole although accept is killed as it begins to write', async () => {
  const { box, runId, record } = await beginAccepting();
  const { child, ended } = box.start(['accept', runId], { detached: true });
  await until(() => fs.existsSync(record.replace(/json$/, 'files')) || box.has('src/many'));
  process.kill(-child.pid, 'SIGKILL');
  await ended;

  await until(() => !fs.existsSync(record));
  expect(changedIn(box)).toBe(MANY.length + 1);
  expect(await box.json(['accept', runId])).toMatchObject({ state: 'accepted', checkedAgain: null });
  expect([changedIn(box), worktreesIn(box)]).toEqual([MANY.length + 1, []]);
});

test('an unfinished change is finished by the next command, but not begun over a file that was edited since', async () => {
  const { box, runId, record } = await beginAccepting();
  await box.json(['accept', runId]);
  const applied = path.join(box.home, 'applied', `${runId}.json`);
  fs.renameSync(applied, record);
  for (const file of MANY.slice(50)) fs.rmSync(box.path(file));
  await box.json(['status']);
  expect([changedIn(box), box.read(MANY[61])]).toEqual([MANY.length + 1, MANY[61]]);

  await box.json(['undo', runId]);
  fs.renameSync(applied, record);
  box.write('src/sum.js', 'saved just now');
  await box.json(['status']);
  expect([changedIn(box), box.read('src/sum.js'), fs.existsSync(applied)]).toEqual([1, 'saved just now', false]);

  // What was undone is the task's work again, once that is reopened.
  box.git('restore', '.');
  await box.json(['task', 'reopen', 'sum', '--reason', 'Wanted after all']);
  expect((await box.json(['recheck', runId])).taskModifiedFiles).toContain(MANY[0]);
});
