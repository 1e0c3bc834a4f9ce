import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

test('each worktree gets its copies, its setup and a slot, and none of that is committed', async () => {
  const box = pipelineBox({
    pipeline: {
      copy: ['.env', 'local/*.json', 'absent'],
      setup: ['mkdir -p vendor', 'echo $AGENTCTL_SLOT > vendor/port'],
    },
    work: `
      signal('saw-' + task, [process.cwd(), process.env.AGENTCTL_SLOT, read('vendor/port').trim(), read('.env'), read('local/a.json')]);
      await waitFor('saw-a'); await waitFor('saw-b');
      ${OWN_FILE} git('add', '--all', '--force'); git('commit', '-m', 'Everything');`,
  });
  box.write('.env', 'PORT=1');
  box.write('local/a.json', '{}');
  await box.add(['a', { verify: ['echo $RANDOM > report.txt'] }], 'b');
  const { code, stderr } = await box.cli(['pipeline', 'run']);

  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/COPY_MISSING.*absent/);
  const [a, b] = [(await box.signalled('saw-a')).split(','), (await box.signalled('saw-b')).split(',')];
  expect([a.slice(1), b.slice(1)]).toEqual([
    ['1', '1', 'PORT=1', '{}'],
    ['2', '2', 'PORT=1', '{}'],
  ]);
  expect(new Set([a[0], b[0], box.repo]).size).toBe(3);
  expect([fs.existsSync(a[0]), fs.existsSync(b[0])]).toEqual([false, false]);

  const everCommitted = box.git('log', '--all', '--name-only', '--format=').split('\n');
  expect(everCommitted.filter((file) => /env|local|vendor|report/.test(file))).toEqual([]);
});

test('a failed setup uses no attempt, and running again goes on', async () => {
  const box = pipelineBox({
    pipeline: { setup: ['echo No network; exit 7', 'true'] },
    work: `signal('attempt', attempt); ${OWN_FILE}`,
  });
  await box.add('a');

  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ kind: 'obstacle', reason: expect.stringMatching(/SETUP_FAILED.*No network/s) }],
  });
  box.settings({ setup: 'true' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(await box.signalled('attempt')).toBe('1');
});

test.each([
  ['fails', 'echo Lint says no; exit 1', 'Lint says no'],
  ['hangs', 'sleep 600', 'did not finish within 3 s'],
])('when a commit hook %s, the cause is shown and the work is not done again', async (_, script, cause) => {
  const box = pipelineBox({ pipeline: { gitTimeoutSeconds: 3 } });
  box.hook('pre-commit', script);
  await box.add('a');

  expect(await box.go()).toMatchObject({ exit: 3, attention: [{ reason: expect.stringContaining(cause) }] });
  expect((await box.pipeline('diff', 'a')).patch).toContain('+a1');

  box.hook('pre-commit', 'true');
  box.settings({ gitTimeoutSeconds: 60 });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('a1');
});

test('what a hook rewrites is checked again before anyone reviews it', async () => {
  const box = pipelineBox();
  box.hook('pre-commit', 'if grep -q a1 src/a.txt; then echo broken > src/a.txt; git add src/a.txt; fi');
  await box.add(['a', { verify: ['grep -q "a[0-9]" src/a.txt'] }]);

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.heard('a', 'implementation', 2)).toContain('now fails its checks');
  expect([box.read('src/a.txt'), box.hasRun('a', 'review', 2)]).toEqual(['a2', false]);
});

test("local edits on the base survive the landing, and an overlap or another's lock changes nothing", async () => {
  const box = pipelineBox({ work: `${OWN_FILE} write('src/sum.js', 'theirs');` });
  box.git('config', 'merge.autoStash', 'true');
  box.write('README.md', 'staged');
  box.git('add', 'README.md');
  box.write('notes.txt', 'untracked');
  box.write('src/sum.js', 'mine');
  expect((await box.add('a')).warnings).toMatchObject([{ code: 'UNCOMMITTED_IN_SCOPE' }]);

  const standing = () => [box.git('rev-parse', 'main'), box.git('status', '--short'), box.read('src/sum.js')];
  const before = standing();
  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ kind: 'landing', reason: expect.stringContaining('src/sum.js') }],
  });
  expect(standing()).toEqual(before);

  box.git('checkout', 'src/sum.js');
  box.write('.git/index.lock', '');
  expect(await box.go()).toMatchObject({ exit: 3, attention: [{ reason: expect.stringContaining('INDEX_LOCKED') }] });
  fs.rmSync(box.path('.git/index.lock'));

  expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
  expect([box.read('src/sum.js'), box.git('status', '--short')]).toEqual(['theirs', 'M  README.md\n?? notes.txt']);
});

test('a base that is not checked out moves without touching the checkout', async () => {
  const box = pipelineBox();
  await box.add('a');
  box.git('switch', '--create', 'elsewhere');

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect([box.git('show', 'main:src/a.txt'), box.has('src/a.txt')]).toEqual(['a1', false]);
});

test('a worktree that somebody has deleted is made again from its branch', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  fs.rmSync((await box.show('a')).worktree, { recursive: true });

  await box.pipeline('approve', 'a');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('a1');
});

test("a worker's edit to a copied file stays out of the commit, with one warning", async () => {
  const box = pipelineBox({
    work: `${OWN_FILE} write('src/local/port.txt', 'theirs');`,
    pipeline: { copy: 'src/local' },
  });
  box.write('src/local/port.txt', 'mine');
  box.write('src/local/untouched.txt', 'mine');
  await box.add('a');

  const { code, stderr } = await box.cli(['pipeline', 'run']);

  expect(code).toBe(0);
  expect(stderr.match(/warning COPY_EDITED.*/g)).toEqual([expect.stringContaining('changed src/local/port.txt, but')]);
  expect([box.git('ls-files', 'src/local'), box.read('src/local/port.txt')]).toEqual(['', 'mine']);
});
