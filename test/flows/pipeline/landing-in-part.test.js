import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

const TASKS = ['a', 'b', ['c', { depends_on: ['b'] }]];
const statesOf = ({ tasks }) => Object.fromEntries(tasks.map(({ taskId, status }) => [taskId, status]));

test('a partial plan lands what it has merged, through the checks, and the rest can be added again', {
  timeout: 240_000,
}, async () => {
  const box = pipelineBox({ review: "if (task === 'b' && round === 1) verdict = { status: 'blocked' };" });
  const tasks = [['a', { verify: ['test ! -f src/trap'] }], ...TASKS.slice(1)];
  const { planId } = await box.add(...tasks);
  await box.go();
  expect(await box.pipeline('land', planId)).toMatchObject({
    exit: 3,
    error: { code: 'WRONG_STATE', message: expect.stringContaining('b (escalated)') },
  });

  await box.pipeline('cancel', (await box.show('b')).runs[0].runId);
  expect((await box.cli(['pipeline', 'status'])).stdout).toContain(`agentctl pipeline land ${planId}`);
  const other = await box.pipeline('add', box.task('other'), '--new-plan');
  box.write('src/trap', '');
  box.git('add', 'src/trap');
  box.git('commit', '--message=Trap');
  expect(await box.pipeline('land', planId)).toMatchObject({
    exit: 3,
    attention: [{ kind: 'landing', reason: expect.stringContaining('LANDING_FAILED') }],
  });
  expect(box.has('src/a.txt')).toBe(false);

  box.git('revert', '--no-edit', 'HEAD');
  const landed = await box.pipeline('land', planId, '--squash');
  expect(landed).toMatchObject({ exit: 0, plans: [{ state: 'delivered', leftOut: ['b', 'c'] }] });
  expect(statesOf(landed)).toEqual({ a: 'merged', b: 'cancelled', c: 'cancelled' });
  expect(box.git('diff', '--name-only', 'HEAD^', 'HEAD')).toBe('src/a.txt');
  expect((await box.cli(['pipeline', 'land', planId])).stdout).toMatch(/not done: b, c.*Landed, without 2 tasks/s);
  expect((await box.events()).filter(({ event_type }) => event_type === 'plan:delivered')).toMatchObject([
    { left_out: landed.tasks.slice(1).map(({ id }) => id) },
  ]);
  expect((await box.pipeline('diff', 'b')).patch).toContain('+b1');
  await box.journeys();

  expect(box.hasRun('other', 'implementation', 1)).toBe(false);
  await box.pipeline('cancel', 'other');
  expect(await box.pipeline('land', other.planId)).toMatchObject({ exit: 3, error: { code: 'NOTHING_TO_LAND' } });

  expect(await box.pipeline('add', box.task(...tasks[2]))).toMatchObject({ error: { code: 'DEPENDENCY_UNKNOWN' } });
  expect(statesOf(await box.add(...tasks))).toEqual({ b: 'ready', c: 'blocked' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(['a', 'b', 'c'].map((task) => box.read(`src/${task}.txt`))).toEqual(['a1', 'b2', 'c1']);
});

test('a running scheduler lands a partial plan through a conflict, and the pull request names what is left out', {
  timeout: 240_000,
}, async () => {
  const box = pipelineBox({
    pipeline: { land: 'branch' },
    work: `
      if (task === 'slow') { signal('slow'); await hang(); }
      if (task.endsWith('.merge')) write('src/a.txt', 'both'); else { ${OWN_FILE} }`,
  });
  const { planId } = await box.add(...TASKS);
  await box.pipeline('cancel', 'b');
  expect(await box.go()).toMatchObject({ exit: 1, deliveryStatus: 'partial' });
  box.write('src/a.txt', 'base');
  box.commit();

  await box.pipeline('add', box.task('slow'), '--new-plan');
  const scheduler = box.start(['pipeline', 'run']);
  await box.signalled('slow');
  const waiting = await box.pipeline('land', planId);
  expect(waiting).toMatchObject({ exit: 3, deliveryStatus: 'pending_review', attention: [{ kind: 'pull-request' }] });
  const [{ name, pullRequest }] = waiting.plans[0].branches;
  expect(box.git('show', `${name}:src/a.txt`)).toBe('both');
  expect(fs.readFileSync(pullRequest, 'utf8')).toMatch(/## Left out\n.*not done:\n\n- b\n- c\n$/s);
  await box.pipeline('cancel', 'slow');
  await scheduler.ended;

  await box.pipeline('retry', 'b');
  expect(await box.pipeline('status', '--plan', planId)).toMatchObject({
    deliveryStatus: 'in_progress',
    plans: [{ leftOut: [], branches: [{ pullRequest: null }] }],
  });
});

test("a task that was cancelled with its work on the plan's branch cannot be left out", async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  const { planId } = await box.add('a', 'b');
  await box.go();
  for (const task of ['a', 'b']) await box.pipeline('approve', task);

  // The scheduler is killed once the branch has moved, and before it records the batch.
  box.hook(
    'reference-transaction',
    `if [ $1 = committed ] && grep -q '/plan$' && [ -f "$SIGNALS/pid" ]; then kill -9 $(cat "$SIGNALS/pid"); rm "$SIGNALS/pid"; fi`,
  );
  const scheduler = box.start(['pipeline', 'run']);
  box.write('../signals/pid', String(scheduler.child.pid));
  await scheduler.ended;
  await box.pipeline('cancel', 'b');
  expect((await box.go()).states).toEqual({ a: 'merged', b: 'cancelled' });

  expect(await box.pipeline('land', planId)).toMatchObject({
    exit: 3,
    error: { code: 'WRONG_STATE', message: expect.stringContaining('cannot be left out') },
  });
  expect(box.has('src/b.txt')).toBe(false);
});
