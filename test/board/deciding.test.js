import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { longrunBox } from '../support/longrun.js';
import { planned } from '../support/phases.js';
import { pipelineBox } from '../support/pipeline.js';
import { FIX, FIX_AND_ANSWER, sandbox, until } from '../support/sandbox.js';

const ASK = "answer({ status: 'blocked', summary: 'Which way?' });";
const actionsOf = ({ offers }) => offers.map(({ action }) => action);

test('a question is answered, the work is sent back once and then accepted, each with its note', async () => {
  const box = sandbox();
  box.worker(ASK);
  await box.run();
  const board = await openBoard(box);
  const nextNeed = () => until(async () => (await board.needs())[0]);

  const [question, ...others] = await board.needs();
  expect([question, others]).toMatchObject([{ kind: 'question', reason: 'Which way?', project: 'repo' }, []]);
  expect(await board.act(question.offers[0], ' ')).toMatchObject({ http: 400 });

  box.worker(`signal('heard', prompt()); ${FIX_AND_ANSWER}`);
  const twice = await Promise.all([1, 2].map(() => board.act(question.offers[0], 'Upwards.')));
  expect(twice.map(({ http }) => http).sort()).toEqual([200, 409]);

  const first = await nextNeed();
  expect(await box.signalled('heard')).toContain('Upwards.');
  expect([first.kind, actionsOf(first)]).toEqual(['approval', ['accept', 'request-changes']]);
  await board.act(first.offers[1], 'Tidy it.');

  const second = await nextNeed();
  expect(await box.signalled('heard')).toContain('Tidy it.');
  expect(await board.act(first.offers[0])).toMatchObject({ http: 409, error: { code: 'WRONG_STATE' } });
  expect(await board.act(second.offers[0], 'Read it.')).toMatchObject({ http: 200 });

  expect(await board.needs()).toEqual([]);
  expect(await board.ask(`/tasks/${second.subject.ref}`)).toMatchObject({
    state: 'accepted',
    decisions: [{ note: 'Read it.' }],
    remarks: [{ note: 'Upwards.' }, { note: 'Tidy it.' }],
    offers: [],
  });
});

test('a run is cancelled and retried, and its spent task is a takeover, then halted, until it is closed', async () => {
  const box = sandbox({ config: { maxAttempts: 1 } });
  box.worker("signal('started'); await hang();");
  const runId = await box.dispatch();
  await box.signalled('started');
  const board = await openBoard(box);
  const offerOn = async () => (await board.ask(`/runs/${runId}`)).offers[0];

  await board.act(await offerOn(), 'Wrong model.');
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({
    run: { errorCode: 'CANCELLED' },
    offers: [{ action: 'retry' }],
  });
  expect(await board.needs()).toEqual([]);

  box.worker("write('src/other.js', ''); answer();");
  await board.act(await offerOn());
  expect(await until(async () => (await board.needs())[0])).toMatchObject({
    kind: 'takeover',
    offers: [],
    next: `agentctl -C ${box.repo} takeover core/sum`,
  });

  for (const id of ['v1', 'v2', 'v3'])
    await box.run({ name: `core__sum__${id}`, task_type: 'validation', worker: 'none' });
  expect(await board.needs()).toMatchObject([{ kind: 'halted' }]);
  await box.cli(['task', 'close', 'sum']);
  expect(await board.needs()).toEqual([]);
});

test("the pipeline's tasks are listed once, and decided on only as its own, at the version that was seen", async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: `if (task === 'b') { ${ASK} process.exit(); } write('src/a.txt', 'a' + round);`,
  });
  await box.add('a', 'b');
  await box.go();
  const board = await openBoard(box);

  const [approval, question, ...others] = await board.needs();
  expect([approval.kind, question.kind, others]).toEqual(['approval', 'question', []]);

  const [{ runId }] = (await board.ask('/runs?taskType=implementation&status=SUCCESS')).runs;
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({ offers: [], planTaskId: approval.subject.id });
  expect(await board.act({ on: 'run', action: 'accept', runId })).toMatchObject({ error: { code: 'OWNED_BY_FLOW' } });

  await board.act(approval.offers[1], 'Once more.');
  await until(async () => (await board.needs()).some(({ kind }) => kind === 'approval'));
  expect(await board.act(approval.offers[0])).toMatchObject({ http: 409, error: { code: 'TASK_MOVED' } });
  expect(await box.show('a')).toMatchObject({ status: 'review_passed', notes: [{ via: 'board', text: 'Once more.' }] });
  await box.idle();
});

test('a blocked step of a phase is listed once, and reopened', async () => {
  const box = planned({ work: ASK });
  await box.runPhase();
  const board = await openBoard(box);

  const needs = (await board.needs()).filter(({ kind }) => kind !== 'notification');
  expect(needs).toMatchObject([
    { kind: 'question', title: expect.stringContaining('step 0'), offers: [{ on: 'phase' }, {}, {}] },
  ]);
  expect(await board.act({ ...needs[0].offers[0], dir: '../phases/mvp' })).toMatchObject({ http: 404 });

  expect(await board.act(needs[0].offers[0], 'Upwards.')).toMatchObject({ http: 200 });
  expect((await board.ask('/plans')).phases).toMatchObject([
    { phase: { status: 'pending' }, offers: [{ action: 'run' }, { action: 'close' }] },
  ]);
});

test('a blocked long run is answered, and goes on to its end', async () => {
  const box = await longrunBox(
    `if (round === 1) setState({ phase_status: 'blocked', blockers: ['Which way?'] }); else { ${FIX} claimDone(); }`,
  );
  await box.supervise();
  const board = await openBoard(box);

  const needs = await board.needs();
  expect(needs).toMatchObject([{ kind: 'question', reason: expect.stringContaining('Which way?') }]);
  expect(await board.act(needs[0].offers[0], 'Upwards.')).toMatchObject({ http: 200 });

  await until(async () => (await board.ask('/plans')).longruns[0].report.status === 'done');
  expect(box.prompt(2)).toContain('Upwards.');
  expect(await board.needs()).toEqual([]);
  expect(await board.act(needs[0].offers[0], 'Again.')).toMatchObject({ error: { code: 'WRONG_STATE' } });
});

test('an answer to a question of a long run is refused once it asks another', async () => {
  const box = await longrunBox("setState({ phase_status: 'blocked', blockers: ['Question ' + round] });");
  await box.supervise();
  const board = await openBoard(box);
  const [first] = await board.needs();

  await box.longrun('run', '--note', 'Upwards.');
  expect(await board.needs()).toMatchObject([{ reason: expect.stringContaining('Question 2') }]);
  expect(await board.act(first.offers[0], 'Downwards.')).toMatchObject({ http: 409, error: { code: 'WRONG_STATE' } });
});

test("a long run's blocker and its failed notification are dismissed, and it can still go on", async () => {
  const box = await longrunBox("setState({ phase_status: 'blocked', blockers: ['Question ' + round] });");
  box.configure({ notify: [{ kind: 'command', command: 'exit 1' }] });
  await box.supervise();
  const board = await openBoard(box);
  const dismissals = (await board.needs()).flatMap(({ offers }) => offers.filter(({ action }) => action === 'dismiss'));

  expect(dismissals.map(({ on }) => on)).toEqual(['longrun', 'notification']);
  expect(await board.act(dismissals[1])).toMatchObject({ http: 200 });
  expect(await board.needs()).toMatchObject([{ kind: 'question' }]);
  expect(box.read('.codex-longrun/blockers.md')).not.toContain('Delivery blocker');
  expect(await board.act(dismissals[0])).toMatchObject({ http: 200 });
  expect(await box.longrun('status')).toMatchObject({ status: 'stopped', deliveryBlocker: null });

  expect(await box.longrun('run')).toMatchObject({ status: 'blocked', iterations: 2 });
  expect(await box.longrun('dismiss')).toMatchObject({ blockers: ['Question 2'], notifications: 1 });
  expect(await board.needs()).toEqual([]);
});

test('a step is not reopened from a page that showed an earlier stop', async () => {
  const box = planned({ work: ASK });
  await box.runPhase();
  const board = await openBoard(box);
  const [{ offers }] = (await board.ask('/plans')).phases;

  await board.act(offers[0], 'Upwards.');
  await box.runPhase();
  expect(await board.act(offers[0], 'Upwards.')).toMatchObject({ http: 409, error: { code: 'WRONG_STATE' } });
});

test("work of several runs is accepted on the task's page, since no one run's diff shows it all", async () => {
  const box = sandbox();
  box.worker("write('src/other.js', ''); answer();");
  await box.run();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run({ name: 'core__sum__d2' });
  const board = await openBoard(box);

  const view = await board.ask(`/runs/${runId}`);
  expect([actionsOf(view), view.isAcceptedOnTask]).toEqual([['request-changes'], true]);
  expect(actionsOf(await board.ask(`/tasks/${view.run.taskRef}`))).toContain('accept');
});

test("a project's failed notifications are one need, until one is delivered", async () => {
  const box = sandbox({ config: { notify: [{ kind: 'command', command: ['sh', '-c', 'test -f "$SIGNALS/up"'] }] } });
  const notify = (title) => box.cli(['notify', '--status', 'done', '--title', title, '--message', 'Text']);
  for (const title of ['First', 'Second']) expect((await notify(title)).code).toBe(4);
  const board = await openBoard(box);

  expect(await board.needs()).toMatchObject([{ kind: 'notification', title: 'Second' }]);
  box.signal('up');
  await notify('Third');
  expect(await board.needs()).toEqual([]);
});
