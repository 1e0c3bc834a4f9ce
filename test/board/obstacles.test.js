import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';
import * as proof from '../proof/project.js';
import { openBoard } from '../support/board.js';
import { FIX_AND_ANSWER, sandbox, until } from '../support/sandbox.js';

const actionsOf = ({ offers }) => offers.map(({ action }) => action);

test('work whose files have changed is out of date at every door until it is checked again, and undone work is not offered', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();
  const board = await openBoard(box);
  const task = () => board.ask('/tasks/1');
  const fixed = box.read('src/sum.js');

  box.write('src/sum.js', `${fixed}// Mine.\n`);
  const stale = { kind: 'stale', message: expect.stringContaining('src/sum.js'), next: `agentctl recheck ${runId}` };
  const [need] = await board.needs();
  expect([need.kind, actionsOf(need)]).toEqual(['stale', ['recheck', 'request-changes', 'close']]);
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({ obstacle: stale, offers: need.offers });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ obstacle: stale });
  expect((await box.json(['handoff', runId])).sections.next.join()).toContain(stale.next);

  await board.act(need.offers[0]);
  await until(async () => (await board.needs())[0]?.kind === 'approval');
  expect(await task()).toMatchObject({ obstacle: null, offers: [{ action: 'accept' }, {}] });

  // The task did not change this test, but `accept` counts it.
  box.write('test/sum.test.js', '');
  expect(await task()).toMatchObject({ obstacle: { kind: 'stale' } });
  box.git('checkout', 'test');

  box.write('src/sum.js', fixed);
  await box.json(['undo', runId]);
  const undone = await task();
  expect([undone.obstacle.kind, actionsOf(undone), await board.needs()]).toEqual(['undone', ['retry', 'close'], []]);
  await board.act(undone.offers[1], 'Not wanted.');
  expect(await task()).toMatchObject({ state: 'closed', decisions: [{ note: 'Not wanted.' }], offers: [] });
});

test("work with no checks waits for a person, who has the project's checks run on it and then accepts it", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  await box.run({ verify: [] });
  const board = await openBoard(box);

  const [need] = await board.needs();
  expect([need?.kind, actionsOf(need)]).toEqual(['unchecked', ['validate', 'request-changes', 'close']]);
  expect(await board.act(need.offers[0])).toMatchObject({ http: 400, error: { code: 'NO_CHECKS' } });

  box.write('.harness/config.json', '{ "test": "node test/sum.test.js" }');
  await board.act(need.offers[0]);
  const { offers } = await until(async () => (await board.needs()).find(({ kind }) => kind === 'approval'));
  await board.act(offers[0]);
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ state: 'accepted' });
});

test("a task's page names a broken seal, and its next step is not to accept", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId, patchArtifact } = await box.run();
  fs.appendFileSync(patchArtifact, '\n');

  const obstacle = { kind: 'unverified', message: expect.stringContaining('.patch does not match its hash') };
  expect(await (await openBoard(box)).ask('/tasks/1')).toMatchObject({
    next: `agentctl verify-hash ${runId}`,
    history: [{ isAltered: true }],
    obstacle,
  });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ obstacle });
});

test("a task's page keeps the hold on its work, though the last run was a check together with the workspace", async () => {
  const box = proof.project(proof.BEND);
  const { runId } = await box.attempt({ worktree: true });
  const board = await openBoard(box);
  const hold = expect.arrayContaining([expect.objectContaining({ code: 'TESTS_WEAKENED' })]);
  box.write('README.md', 'Mine.\n');
  await box.json(['accept', runId, '--note', 'It is meant to subtract.']);

  expect(await board.ask('/tasks/1')).toMatchObject({ history: [{}, {}], judged: { runId, warnings: hold } });
});

test('a run that comes to an end of its own while it is being cancelled is not said to be cancelled', async () => {
  const box = sandbox();
  box.worker(`await waitFor('go'); ${FIX_AND_ANSWER}`);
  const runId = await box.dispatch();
  const board = await openBoard(box);
  // The runner looks for a request only at intervals. This makes the request one that comes after its last look.
  const ledger = connect(path.join(box.home, 'ledger.sqlite'), { busyTimeoutMs: 30_000 });
  onTestFinished(() => ledger.close());
  ledger.exec(`CREATE TABLE requests (id); CREATE TRIGGER late BEFORE UPDATE OF cancelRequested ON runs
    BEGIN INSERT INTO requests VALUES (new.id); SELECT RAISE(IGNORE); END`);
  const cancel = () => board.act({ on: 'run', action: 'cancel', runId });

  const tooLate = cancel();
  await until(() => ledger.prepare('SELECT id FROM requests').all().length > 0);
  box.signal('go');

  const refused = { http: 409, error: { message: expect.stringContaining('had already ended (SUCCESS)') } };
  expect([await tooLate, await cancel()]).toMatchObject([refused, refused]);
  expect(await board.ask('/tasks/1')).toMatchObject({ remarks: [] });
});

test('a long question is shown whole, with its lines', async () => {
  const question = `${'Some background. '.repeat(150)}\n\n1. Euros?\n2. Or dollars?`;
  const box = sandbox();
  box.worker(`answer({ status: 'blocked', summary: ${JSON.stringify(question)} });`);
  await box.run();
  const board = await openBoard(box);

  expect(await board.needs()).toMatchObject([{ reason: question }]);
  expect(await board.ask('/tasks/1')).toMatchObject({ question });
  expect((await box.cli(['task', 'show', 'sum'])).stdout).toContain('2. Or dollars?');
});

test('a search finds text in any letter case and Unicode form, and two projects of one name are told apart', async () => {
  const box = sandbox();
  box.write('../other/repo/note.txt', '');
  const look = { task_type: 'validation', worker: 'none', verify: ['true'] };
  await box.run({ ...look, title: 'Größe ändern: ПРИВЕТ İstanbul' });
  await box.run({ ...look, title: 'Café'.normalize('NFD'), workspace: box.path('../other/repo') });
  const board = await openBoard(box);

  for (const text of ['ÄNDERN', 'ändern'.normalize('NFD'), 'GRÖSSE', 'привет', 'istanbul', 'CAFÉ'])
    expect([text, (await board.ask(`/runs?${new URLSearchParams({ text })}`)).total]).toEqual([text, 1]);
  expect((await board.ask('/runs')).projects.map(({ name }) => name)).toEqual([
    'repo (other)',
    expect.stringMatching(/^repo \(agentctl-test-/),
  ]);
});
