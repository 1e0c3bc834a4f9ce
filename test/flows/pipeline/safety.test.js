import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

const FAILS = "answer({ status: 'failed' }); process.exit();";

/** A task that has passed its review, with its details. */
async function reviewed(box, task = 'a') {
  box.settings({ approval: 'human' });
  await box.add(task);
  await box.go();
  return box.show('a');
}

function addSubmodule(box) {
  box.write('../lib/lib.txt', 'old');
  for (const command of ['init', 'add .', 'commit -m lib']) box.git('-C', '../lib', ...command.split(' '));
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', box.path('../lib'), 'src/lib');
  box.commit();
  box.settings({ setup: 'git clone --quiet "$SIGNALS/../lib" src/lib || true' });
}

test('a task whose branch is reset after its approval is not called merged', async () => {
  const box = pipelineBox();
  const { worktree } = await reviewed(box, ['a', { verify: ['true'] }]);
  await box.pipeline('approve', 'a');
  box.git('-C', worktree, 'reset', '--hard', 'main');

  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({
    exit: 3,
    tasks: [{ status: 'escalated', reason: expect.stringContaining('no commit of its own') }],
  });
});

test('a deleted worktree and branch come back with their work and copies, even at the second try', async () => {
  const box = pipelineBox({ pipeline: { copy: 'local.txt' } });
  box.write('local.txt', '');
  const { worktree, branch } = await reviewed(box, ['a', { verify: ['test -f local.txt'] }]);
  fs.rmSync(worktree, { recursive: true });
  box.git('branch', '-D', branch);

  box.hook('post-checkout', 'rm "$0"; exit 1');
  await box.pipeline('approve', 'a');
  expect((await box.go()).states).toEqual({ a: 'merge_incomplete' });

  await box.pipeline('resolve', 'a');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('a1');
});

test('the worker none can neither work nor review', async () => {
  const box = pipelineBox();
  expect(await box.pipeline('add', box.task('a', { worker: 'none' }))).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining('"none"') },
  });

  await box.add('a');
  box.configure({ defaultWorker: 'none' });
  expect(await box.go()).toMatchObject({ exit: 3, attention: [{ reason: expect.stringContaining('no agent') }] });
});

test('a task that something keeps editing is not reviewed without end', async () => {
  const box = pipelineBox({ review: "if (round > 5) verdict = { status: 'blocked' };" });
  await box.add(['a', { verify: ['mkdir -p notes; echo $$ > notes/x__y__d$$.pending.md'] }]);

  expect(await box.go()).toMatchObject({
    exit: 3,
    tasks: [{ status: 'merge_incomplete', reason: expect.stringContaining('keeps changing') }],
  });
});

test('what a worker committed before an obstacle is folded back before the branch is refreshed', async () => {
  const box = pipelineBox({
    pipeline: { copy: 'local.txt', concurrency: 1 },
    work: `${OWN_FILE} if (task === 'a' && round === 1) { git('add', '--all'); git('commit', '-m', 'Everything'); }`,
  });
  box.write('local.txt', 'private');
  // With a baseline, the task would be blocked before its worker.
  await box.add(['a', { verify: ['late-tool'], proof: false }], 'b');
  expect((await box.go()).states).toEqual({ a: 'blocked', b: 'merged' });
  expect(box.hasRun('a', 'implementation', 1)).toBe(true);

  fs.writeFileSync(path.join(box.bin, 'late-tool'), '#!/bin/sh\n', { mode: 0o755 });
  const ended = await box.go();
  expect(box.git('log', '--all', '--format=%s', '--', 'local.txt')).toBe('');
  expect(ended).toMatchObject({ exit: 0 });
});

test('an .env that a person puts into a worktree is not committed', async () => {
  const box = pipelineBox();
  const { worktree } = await reviewed(box);
  box.write(`${worktree}/.env`, 'TOKEN=private');

  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.git('ls-files', '.env')).toBe('');
});

test("a worktree that holds the only copy of a submodule's commit is kept", async () => {
  const box = pipelineBox({ work: `${OWN_FILE} write('src/lib/lib.txt', 'new');` });
  addSubmodule(box);
  await box.add('a');
  expect(await box.go()).toMatchObject({ attention: [{ reason: expect.stringContaining('another repository') }] });

  const { worktree } = await box.show('a');
  for (const folder of [`${worktree}/src/lib`, worktree]) box.git('-C', folder, 'commit', '--all', '--message=Mine');
  expect((await box.cli(['pipeline', 'run'])).stderr).toMatch(/WORKTREE_KEPT.*src\/lib/);
  expect(box.git('-C', `${worktree}/src/lib`, 'show', `${box.git('rev-parse', 'main:src/lib')}:lib.txt`)).toBe('new');
});

test('a retry keeps the work of a renamed branch, and work inside a submodule', async () => {
  const box = pipelineBox({
    work: `${OWN_FILE} if (round === 1) { write('src/lib/lib.txt', 'new'); ${FAILS} }`,
    config: { maxAttempts: 1 },
  });
  addSubmodule(box);
  await box.add('a');
  await box.go();
  box.git('-C', (await box.show('a')).worktree, 'branch', '--move', 'mine');

  await box.pipeline('retry', 'a');
  const { code, stderr } = await box.cli(['pipeline', 'run']);
  expect(code, stderr).toBe(0);
  expect(stderr).not.toContain('WORKTREE_KEPT');
  expect(box.git('show', `${/refs\/agentctl\/[\w/-]+/.exec(stderr)}:src/a.txt`)).toBe('a1');
  expect(box.read(`${/files are now in (\S+)\./.exec(stderr)?.[1]}/src/lib/lib.txt`)).toBe('new');
});

test('a task that has ended leaves its namesake in a later plan alone', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await reviewed(box);
  const { id } = await box.pipeline('cancel', 'a');
  await box.pipeline('add', '--new-plan', box.task('a'));
  for (const _ of [1, 2]) await box.go();

  expect(await box.json(['task', 'show', 'a'])).toMatchObject({ state: 'open' });
  expect(await box.pipeline('retry', id)).toMatchObject({ error: { code: 'TASK_DUPLICATE' } });
});

test("Ctrl-C does not cut a landing off halfway through the user's checkout", async () => {
  const box = pipelineBox({ files: { '.gitattributes': 'src/a.txt filter=slow\n' } });
  const slow = `if [ "$PWD" = ${box.repo} ]; then touch "$SIGNALS/landing"; sleep 1; fi; cat`;
  box.git('config', 'filter.slow.smudge', slow);
  box.work(`${OWN_FILE} write('src/0.txt', '');`);
  await box.add('a');

  const { child, ended } = box.start(['pipeline', 'run']);
  await box.signalled('landing');
  child.kill('SIGINT');
  await ended;
  expect([box.git('status', '--short'), box.git('ls-files', 'src')]).toEqual(['', 'src/0.txt\nsrc/a.txt']);
  expect(await box.go()).toMatchObject({ exit: 0 });
});

test("a run of the same contract in the user's checkout is not taken for the task's", async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  const contract = box.task('a');
  await box.pipeline('add', contract);
  await box.run(contract);

  expect((await box.go()).states).toEqual({ a: 'review_passed' });
  expect((await box.pipeline('diff', 'a')).patch).toContain('+a2');
});

test("a pause does not make QA forget its testing run's failure", async () => {
  const box = pipelineBox({
    pipeline: { qa: true },
    work: `
      if (taskType === 'implementation') { ${OWN_FILE} }
      if (taskType === 'testing') { signal('testing'); await waitFor('go'); ${FAILS} }`,
  });
  await box.add('a');
  const { ended } = box.start(['pipeline', 'run']);
  await box.signalled('testing');
  await box.pipeline('capacity', '0');
  box.signal('go');
  await ended;

  expect(await box.pipeline('pause', 'a')).toMatchObject({ status: 'paused' });
  expect(await box.pipeline('resume', 'a')).toMatchObject({ status: 'qa_testing' });
  await box.pipeline('capacity', '--reset');
  expect((await box.go()).states).toEqual({ a: 'qa_failed' });
});

test('weakened tests need a reason also when no reviewer could be started', async () => {
  const box = pipelineBox({
    files: { 'test/old.test.js': "test('old', () => assert(1));" },
    work: `${OWN_FILE} fs.rmSync('test/old.test.js');`,
  });
  await box.add(['a', { scope: ['src', 'test'] }]);
  box.configure({ workers: { critic: { kind: 'plain', command: ['absent-reviewer'] } } });

  expect((await box.go()).tasks).toMatchObject([{ status: 'escalated', reason: expect.stringContaining('No review') }]);
  expect(await box.pipeline('approve', 'a')).toMatchObject({ exit: 3, error: { code: 'TESTS_WEAKENED' } });
});

test('a signer that never answers holds a merge only for its time limit, and one that answers signs it', async () => {
  const box = pipelineBox({ pipeline: { gitTimeoutSeconds: 1 } });
  await reviewed(box);
  await box.pipeline('approve', 'a');
  box.git('config', 'commit.gpgSign', 'true');
  box.git('config', 'gpg.program', box.path('.git/hooks/signer'));

  box.hook('signer', 'sleep 600');
  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ reason: expect.stringMatching(/signed.*within 1 s/) }],
  });

  const signature = ['BEGIN', 'END'].map((word) => `echo '-----${word} PGP SIGNATURE-----'`).join('\n');
  box.hook('signer', `cat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n${signature}`);
  box.settings({ gitTimeoutSeconds: 60 });
  await box.pipeline('resolve', 'a');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.git('cat-file', 'commit', 'main')).toContain('gpgsig -----BEGIN');
});

test('a closed terminal ends the scheduler as Ctrl-C does, and the next one adopts the run', async () => {
  const box = pipelineBox({ work: `signal('working'); await waitFor('go'); ${OWN_FILE}` });
  await box.add('a');
  const { child, ended } = box.start(['pipeline', 'run']);
  await box.signalled('working');
  child.kill('SIGHUP');
  expect(await ended).toMatchObject({ code: 5 });

  box.signal('go');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.hasRun('a', 'implementation', 2)).toBe(false);
});
