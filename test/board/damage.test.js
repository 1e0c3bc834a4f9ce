import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { longrunBox, OBJECTIVE } from '../support/longrun.js';
import { planned } from '../support/phases.js';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

test('a result that was altered is marked so in every view, and is not offered for acceptance', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId, resultArtifact } = await box.run();
  const board = await openBoard(box);
  const [{ subject, offers }] = await board.needs();
  expect((await board.ask('/runs')).runs[0].isAltered).not.toBe(true);

  fs.appendFileSync(resultArtifact, ' ');
  const altered = { isAltered: true };
  const notAccept = [{ action: 'request-changes' }];
  expect(await board.needs()).toMatchObject([
    { kind: 'unverified', reason: expect.stringContaining('cannot be trusted'), next: `agentctl verify-hash ${runId}` },
  ]);
  expect(await board.ask('/runs')).toMatchObject({ runs: [altered] });
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({ run: altered, offers: notAccept });
  expect(await board.ask(`/tasks/${subject.ref}`)).toMatchObject({ history: [altered], offers: notAccept });
  expect(await board.act(offers[0])).toMatchObject({ http: 409, error: { code: 'HASH_MISMATCH' } });
});

test("a long run's record that cannot be read is named, and the other plans are still shown", async () => {
  const box = planned({ steps: 1 });
  await box.runPhase();
  fs.mkdirSync(path.join(box.home, 'longruns/other'), { recursive: true });
  fs.writeFileSync(path.join(box.home, 'longruns/other/session.json'), '{"formatVersion":99}');

  expect(await (await openBoard(box)).ask('/plans')).toMatchObject({
    phases: [{ phase: { status: 'completed' } }],
    unread: [{ source: 'the long runs', reason: expect.stringContaining('session.json') }],
  });
});

test("a long run's damaged record hides no other long run", async () => {
  const box = await longrunBox("setState({ phase_status: 'blocked', blockers: ['Which currency?'] });");
  await box.supervise();
  fs.mkdirSync(path.join(box.home, 'longruns/other'));
  fs.writeFileSync(path.join(box.home, 'longruns/other/session.json'), '{"root":');
  const board = await openBoard(box);

  expect(await board.needs()).toMatchObject([
    { kind: 'question', title: OBJECTIVE },
    { kind: 'obstacle', reason: expect.stringContaining('longruns/other/session.json') },
  ]);
  expect(await board.ask('/plans')).toMatchObject({ longruns: [{ report: { objective: OBJECTIVE } }] });
});

test('a project that cannot be read is named, and does not hide what the others need', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  await box.run();
  box.write('../other/note.txt', '');
  await box.run({
    task: 'look',
    task_type: 'validation',
    worker: 'none',
    verify: ['false'],
    workspace: box.path('../other'),
  });
  fs.symlinkSync('.git', box.path('../other/.git'));
  const board = await openBoard(box);

  expect(await board.needs()).toMatchObject([
    { kind: 'approval' },
    { kind: 'obstacle', title: expect.stringContaining('other') },
  ]);
  expect(await board.ask('/plans')).toMatchObject({ unread: [{ source: expect.stringContaining('other') }] });
});
