import { expect, test } from 'vitest';
import { pipelineBox } from '../../support/pipeline.js';
import { SUM_FILES, sandbox } from '../../support/sandbox.js';

test.each([
  [
    'a cycle',
    [
      ['a', { depends_on: ['b'] }],
      ['b', { depends_on: ['a'] }],
    ],
    'DEPENDENCY_CYCLE',
  ],
  ['an unknown id', [['a'], ['b', { depends_on: ['c'] }]], 'DEPENDENCY_UNKNOWN'],
  ['one id twice', [['a'], ['a', { body: '# Other' }]], 'TASK_DUPLICATE'],
  ['a review', [['a', { task_type: 'review' }]], 'NOTHING_TO_MERGE'],
])('%s is refused, and nothing is scheduled', async (_, tasks, code) => {
  const box = pipelineBox();
  expect(await box.pipeline('add', ...tasks.map((task) => box.task(...task)))).toMatchObject({
    exit: 2,
    error: { code },
  });
  expect(await box.pipeline('status')).toMatchObject({ deliveryStatus: 'not_scheduled', tasks: [] });
});

test('adding again changes nothing, a later contract joins the plan, and a spent task cannot get in', async () => {
  const box = pipelineBox({ config: { maxAttempts: 1 } });
  const first = box.task('a');
  await box.pipeline('add', first);
  await box.pipeline('add', first);

  const { tasks, plans } = await box.add(['b', { depends_on: ['a'] }]);
  expect(plans).toHaveLength(1);
  expect(tasks).toMatchObject([
    { taskId: 'a', title: 'a', status: 'ready' },
    { taskId: 'b', status: 'blocked' },
  ]);

  await box.run(box.task('c', { verify: ['exit 1'] }));
  expect(await box.pipeline('add', box.task('c'))).toMatchObject({ exit: 3, error: { code: 'TAKEOVER_REQUIRED' } });
});

test('a failed task holds up only its dependants, and the run exits 1', async () => {
  const box = pipelineBox();
  await box.add(['bad', { verify: ['exit 1'] }], ['after', { depends_on: ['bad'] }], 'good');
  const base = box.git('rev-parse', 'main');

  expect(await box.go()).toMatchObject({
    exit: 1,
    deliveryStatus: 'partial',
    states: { bad: 'failed', after: 'blocked', good: 'merged' },
    attention: [{ kind: 'failed' }, { kind: 'stranded', reason: expect.stringMatching(/task-\w+ \(bad\)/) }],
  });
  expect([box.hasRun('bad', 'implementation', 3), box.hasRun('bad', 'implementation', 4)]).toEqual([true, false]);
  expect(box.git('rev-parse', 'main')).toBe(base);

  const { plans, tasks } = await box.pipeline('status');
  const { worktree } = await box.show('bad');
  expect(await box.pipeline('close', plans[0].id)).toMatchObject({
    state: 'closed',
    warnings: [{ code: 'WORKTREE_KEPT' }],
  });
  expect(box.read(`${worktree}/src/bad.txt`)).toBe('bad3');
  expect(box.git('show', `${plans[0].branches[0].name}:src/good.txt`)).toBe('good1');
  expect(await box.pipeline('retry', tasks[0].id)).toMatchObject({ exit: 3, error: { code: 'PLAN_CLOSED' } });
});

test('a plan that stays a branch takes more tasks, until the base holds it, squashed', async () => {
  const box = pipelineBox({ pipeline: { land: 'branch' }, review: "verdict = finding('low', 'A nit.');" });
  await box.add('a');
  const waiting = await box.go();
  const { name, pullRequest } = waiting.plans[0].branches[0];

  expect(waiting).toMatchObject({ exit: 3, deliveryStatus: 'pending_review', attention: [{ kind: 'pull-request' }] });
  expect(box.has('src/a.txt')).toBe(false);

  await box.pipeline('append', 'More', '--step', 'Write it', '--criterion', 'It is there', '--depends-on', 'a');
  expect(await box.go()).toMatchObject({ exit: 3, states: { a: 'merged', more: 'merged' } });
  expect(box.read(pullRequest)).toMatch(/2 tasks[\s\S]*A nit[\s\S]*## More\n\n- Criterion: It is there/);
  expect(await box.events()).toContainEqual(
    expect.objectContaining({ event_type: 'task:step_completed', step_title: 'Write it' }),
  );

  box.git('merge', '--squash', name);
  box.commit();
  box.write('src/a.txt', 'Edited since.');
  box.commit();
  expect(await box.pipeline('append', 'Late')).toMatchObject({
    exit: 3,
    error: { code: 'PLAN_CLOSED', hint: expect.stringContaining('new plan') },
  });
  expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
});

test('a plan spans projects, and no base moves before every task is merged', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  const api = sandbox({ files: { ...SUM_FILES, 'service/src/.keep': '' } });
  await box.add(['server', { workspace: api.path('service') }], ['client', { depends_on: ['server'] }]);

  expect((await box.go()).states).toEqual({ server: 'review_passed', client: 'blocked' });
  await box.pipeline('approve', 'server');
  expect((await box.go()).states).toEqual({ server: 'merged', client: 'review_passed' });
  expect(api.has('service/src/server.txt')).toBe(false);

  await box.pipeline('approve', 'client');
  expect(await box.go()).toMatchObject({ exit: 0, plans: [{ branches: { length: 2 } }] });
  expect([api.read('service/src/server.txt'), box.read('src/client.txt')]).toEqual(['server1', 'client1']);
});

test('one scheduler works on a project, within a capacity that can be changed while it does', async () => {
  const box = pipelineBox({ work: "signal('in-' + task); await waitFor('go'); write('src/' + task + '.txt', '');" });
  await box.add('a', 'b');
  await box.pipeline('capacity', '0');
  expect(await box.go()).toMatchObject({ exit: 3, states: { a: 'ready', b: 'ready' } });

  await box.pipeline('capacity', '1');
  const { pid } = await box.pipeline('run', '--detach');
  await box.signalled('in-a');
  expect(await box.pipeline('run')).toMatchObject({ exit: 3, error: { code: 'SCHEDULER_BUSY' } });
  expect(await box.pipeline('status')).toMatchObject({
    schedulerPid: pid,
    tasks: [{ status: 'executing' }, { status: 'ready' }],
  });

  expect(await box.pipeline('capacity', '--reset')).toMatchObject({ max: 2 });
  await box.signalled('in-b');
  box.signal('go');
  await box.idle();
  expect(await box.pipeline('status')).toMatchObject({ deliveryStatus: 'delivered' });
});
