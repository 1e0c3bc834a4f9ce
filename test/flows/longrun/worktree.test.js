import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withBubblewrap } from '../../sandbox/support.js';
import { longrunBox, OBJECTIVE, STATE } from '../../support/longrun.js';
import { FIX, isAlive, SUM_FILES, until } from '../../support/sandbox.js';
import { FIXED, keptFolder, worktreesIn } from '../../worktree/support.js';

const note = (text) => `fs.appendFileSync('.codex-longrun/progress.md', '${text}\\n');`;
const words = (command) => command.split(' ').slice(1);

test('the user goes on working, a conflict goes back to the worker, and the work and the notebook arrive', async () => {
  const box = await longrunBox(
    `if (round === 1) { ${FIX} write('NOTES.md', 'worker\\n'); ${note('first')} signal('at-work'); await waitFor('go'); }
    else { signal('conflict', fs.readFileSync('NOTES.md', 'utf8')); write('NOTES.md', 'both\\n'); ${note('second')} }
    claimDone();`,
    { files: { ...SUM_FILES, 'NOTES.md': 'old\n', '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': '' } },
  );
  const supervisor = box.start(box.runArgs('--worktree', '--verify', 'node node_modules/dep/index.js'));
  await box.signalled('at-work');
  supervisor.child.kill('SIGKILL');
  await supervisor.ended;

  const { worktree, notes, status } = await box.longrun('status');
  expect([status, notes]).toEqual(['interrupted', path.join(worktree, '.codex-longrun')]);
  expect((await box.json(['path', 'longrun'])).path).toBe(worktree);
  expect(box.git('status', '--short')).toBe('');
  box.git('switch', '--quiet', '--create', 'mine');
  box.write('NOTES.md', 'user\n');
  box.commit();
  box.write('README.md', 'typing');
  box.signal('go');

  const ended = await box.longrun('run');
  expect(ended).toMatchObject({
    exit: 0,
    status: 'done',
    verified: true,
    iterations: 2,
    changedFiles: ['NOTES.md', 'src/sum.js'],
    worktree: null,
    unmerged: null,
  });
  expect((await box.cli(['diff', ended.lastRun, '--task'])).stdout).toContain('-user\n+both');
  expect(ended.runWarnings).toMatchObject([
    { code: 'CHANGED_OUTSIDE_WORKSPACE', message: expect.stringContaining('README.md') },
  ]);
  expect(box.prompt(2)).toContain('APPLY_CONFLICT');
  expect(await box.signalled('conflict')).toMatch(/<{7}.*\nuser\n={7}\nworker\n/);
  expect(['src/sum.js', 'NOTES.md', 'README.md'].map((file) => box.read(file))).toEqual([FIXED, 'both\n', 'typing']);
  expect(box.git('status', '--short')).toBe(' M NOTES.md\n M README.md\n M src/sum.js\n?? .codex-longrun/');
  expect(box.read('.codex-longrun/progress.md')).toMatch(/first\nsecond\n$/);
  expect(box.state().phase_status).toBe('done');
  expect(worktreesIn(box)).toEqual([]);
});

test('work that fails together with the changes of the user stays out, and is kept with its notebook when it is closed', async () => {
  const box = await longrunBox(`${FIX} ${note('mine')} signal('at-work'); await waitFor('go'); claimDone();`, {
    config: { worktree: true },
  });
  const { pid } = await box.supervise('--detach', '--max-iterations', '1');
  await box.signalled('at-work');
  box.write('test/sum.test.js', "throw new Error('the user wants more');\n");
  box.signal('go');
  await until(() => box.inbox.requests.length > 0 && !isAlive(pid));

  const stopped = await box.longrun('report');
  expect(stopped).toMatchObject({ status: 'limit', changedFiles: ['src/sum.js'] });
  expect(box.git('status', '--short')).toBe(' M test/sum.test.js');
  expect(box.read(path.join(stopped.notes, 'test-log.md'))).toContain('COMBINED_CHECK_FAILED');
  for (const text of [stopped.report, JSON.stringify(box.inbox.requests)])
    expect(text).toContain(stopped.unmerged.close);

  const { warnings } = await box.json(words(stopped.unmerged.close));
  expect(box.read(path.join(keptFolder(warnings), 'src/sum.js'))).toBe(FIXED);
  const closed = await box.longrun('status');
  expect(closed).toMatchObject({ worktree: null, unmerged: null, objective: OBJECTIVE });
  expect(box.read(path.join(closed.notes, 'progress.md'))).toContain('mine');
  expect(worktreesIn(box)).toEqual([]);
});

test('a check that cannot start stops it before any worker, and work that stopped early can be accepted', async () => {
  const box = await longrunBox(`${FIX} setState({ phase_status: 'blocked', blockers: ['Which colour?'] });`, {
    files: { ...SUM_FILES, '.gitignore': 'data.txt\n', 'data.txt': '' },
  });
  await box.longrun('init', '--objective', OBJECTIVE);
  box.setState({ done_criteria: ['It adds'] });
  const written = box.read(STATE);

  const refused = await box.supervise('--worktree', '--verify', 'cat data.txt');
  expect(refused).toMatchObject({ exit: 4, code: 'CHECK_SETUP', message: expect.stringContaining('needs data.txt') });
  expect(fs.readdirSync(box.signals)).toEqual([]);

  box.configure({ copy: ['data.txt'] });
  const blocked = await box.longrun('run');
  expect(blocked).toMatchObject({ exit: 3, code: 'NEEDS_INPUT', criteria: [{ text: 'It adds' }] });
  expect(box.read(path.join(blocked.notes, 'blockers.md'))).toContain('Which colour?');
  expect(await box.json(['longrun', 'run'], { cwd: blocked.worktree })).toMatchObject({
    error: { code: 'STILL_BLOCKED' },
  });
  expect(box.read(STATE)).toBe(written);

  box.script('');
  const { unmerged } = await box.longrun('run', '--note', 'Blue.', '--no-worktree', '--max-iterations', '1');
  expect(box.read('src/sum.js')).toBe(SUM_FILES['src/sum.js']);
  expect((await box.json(words(unmerged.accept))).applied.files).toEqual(['src/sum.js']);

  box.script('claimDone();');
  expect(await box.longrun('run')).toMatchObject({ exit: 0, status: 'done' });
  expect([box.read('src/sum.js'), box.read('.codex-longrun/decisions.md')]).toEqual([
    FIXED,
    expect.stringContaining('Blue.'),
  ]);
});

test('a change that the merge drops needs a note, and the sandbox outlasts its configuration', async () => {
  const box = await longrunBox(
    `if (round === 1) { ${FIX} write('logo.bin', '\\0worker'); signal('at-work'); await waitFor('go'); } claimDone();`,
    { files: { ...SUM_FILES, 'logo.bin': '\0old' } },
  );
  withBubblewrap(box).configure({ sandbox: { write: [box.signals] } });
  const first = box.supervise('--worktree', '--max-iterations', '1');
  await box.signalled('at-work');
  box.write('logo.bin', '\0user');
  box.signal('go');
  expect((await first).code).toBe('MAX_ITERATIONS');

  box.configure({ sandbox: undefined });
  const held = await box.longrun('run');
  expect(held).toMatchObject({ exit: 3, code: 'CHANGE_DROPPED', message: expect.stringContaining('logo.bin') });
  expect(box.read(path.join(keptFolder(held.runWarnings), 'logo.bin'))).toBe('\0worker');
  expect((await box.json(['await', held.lastRun])).sandbox).toBe('bubblewrap');

  await box.json(['accept', held.lastRun, '--note', 'My logo is right']);
  expect(await box.longrun('run')).toMatchObject({ exit: 0, status: 'done' });
  expect([box.read('src/sum.js'), box.read('logo.bin')]).toEqual([FIXED, '\0user']);
});
