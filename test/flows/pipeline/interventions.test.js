import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';
import { isAlive } from '../../support/sandbox.js';

const WAITS_AT_FIRST = `
  print({ event: 'session', id: 'talk-1' });
  if (round === 1) { write('src/half.txt', 'Begun.'); signal('worker', process.pid); await hang(); }
  signal('later', [process.env.AGENTCTL_SESSION_ID, fs.existsSync('src/half.txt')]);
  ${OWN_FILE}`;

async function interrupt(box, action) {
  await box.add('a');
  const scheduler = box.start(['pipeline', 'run']);
  const worker = Number(await box.signalled('worker'));

  expect(await box.pipeline(action, 'a', '--reason', 'Not now.')).toMatchObject({ exit: 0 });
  expect(isAlive(worker)).toBe(false);
  return (await scheduler.ended).code;
}

test('a pause stops the worker and uses no attempt, and resuming keeps its work and its conversation', async () => {
  const box = pipelineBox({ work: WAITS_AT_FIRST, config: { maxAttempts: 1 } });
  expect(await interrupt(box, 'pause')).toBe(3);
  expect(await box.pipeline('retry', 'a')).toMatchObject({
    exit: 3,
    error: { code: 'WRONG_STATE', hint: expect.stringContaining('resume') },
  });

  expect(await box.pipeline('resume', 'a')).toMatchObject({ status: 'executing' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(await box.signalled('later')).toBe('talk-1,true');
  await box.journeys();
});

test.each(['stop', 'cancel'])(
  'after %s, a retry starts afresh, and the earlier work is kept under a ref',
  async (action) => {
    const box = pipelineBox({ work: WAITS_AT_FIRST });
    expect(await interrupt(box, action)).toBe(1);

    await box.pipeline('retry', 'a');
    expect(await box.go()).toMatchObject({ exit: 0 });
    expect(await box.signalled('later')).toBe(',false');
    expect(box.git('show', `${box.git('for-each-ref', '--format=%(refname)', 'refs/agentctl')}:src/half.txt`)).toBe(
      'Begun.',
    );
  },
);

test('a violation does not outlive a retry, and the fourth retry takes a person', async () => {
  const box = pipelineBox({
    work: `${OWN_FILE} if (round < 5) write('README.md', 'Mine');`,
    config: { maxAttempts: 1 },
  });
  await box.add('a');
  await box.go();
  for (const _ of [1, 2, 3]) {
    await box.pipeline('retry', 'a');
    expect(await box.go()).toMatchObject({ exit: 1, tasks: [{ reason: expect.stringContaining('SCOPE_VIOLATION') }] });
  }
  expect(await box.pipeline('retry', 'a')).toMatchObject({ exit: 3, error: { code: 'NEEDS_PERSON' } });

  box.write('README.md', 'Changed meanwhile');
  box.commit();
  await box.pipeline('retry', 'a', '--force');
  expect(await box.go()).toMatchObject({ exit: 0 });
});

test("a worker's question holds up only its dependants, and the answer reaches it", async () => {
  const box = pipelineBox({
    work: `if (task === 'a' && round === 1) { answer({ status: 'blocked', summary: 'Tabs?' }); process.exit(); } ${OWN_FILE}`,
  });
  await box.add('a', ['b', { depends_on: ['a'] }], 'c');

  expect(await box.go()).toMatchObject({
    exit: 3,
    states: { a: 'blocked', b: 'blocked', c: 'merged' },
    attention: [{ kind: 'question', reason: 'Tabs?' }],
  });
  expect(await box.show('b')).toMatchObject({ blockedBy: [{ title: 'a', status: 'blocked' }], actions: ['cancel'] });
  expect((await box.cli(['pipeline', 'attention'])).stdout).toMatch(/task-\w{12} \(a\)[\s\S]*pipeline answer a/);

  await box.pipeline('answer', 'a', 'Spaces.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.heard('a', 'implementation', 2)).toMatch(/Tabs\?[\s\S]*Spaces\./);
});

test('a killed scheduler leaves its run going, and the next adopts it', async () => {
  const box = pipelineBox({ work: `signal('working'); await waitFor('go'); ${OWN_FILE}` });
  await box.add('a');
  const { pid } = await box.pipeline('run', '--detach');
  await box.signalled('working');
  process.kill(pid, 'SIGKILL');
  await box.idle();

  const next = box.start(['pipeline', 'run']);
  await expect.poll(() => next.output.stderr, { timeout: 60_000 }).toContain('Taking up run');
  box.signal('go');
  expect((await next.ended).code).toBe(0);
  expect(box.read('src/a.txt')).toBe('a1');
});
