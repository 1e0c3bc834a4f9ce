import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { until } from '../support/sandbox.js';

/** `press` takes an action from those that the task's page offers, as the page does. */
async function boardOnTask(box) {
  const board = await openBoard(box);
  const { id } = await box.show('a');
  const view = () => board.ask(`/plan-tasks/${id}`);

  async function press(action, note) {
    const offer = (await view()).offers.find((each) => each.action === action);
    return board.act(offer, note);
  }
  return { view, press, reaches: (status) => until(async () => (await view()).status === status) };
}

test('a pipeline task is paused, resumed, cancelled and retried, each with its note', async () => {
  const box = pipelineBox({ work: `if (round < 3) await hang(); ${OWN_FILE}` });
  await box.add('a');
  const firstScheduler = box.go();
  const { view, press, reaches } = await boardOnTask(box);

  await until(() => box.hasRun('a', 'implementation', 1));
  expect(await press('pause', 'Wait.')).toMatchObject({ http: 200 });
  expect(await view()).toMatchObject({ status: 'paused', history: [{ errorCode: 'CANCELLED' }] });
  await firstScheduler;

  expect(await press('resume', 'Go on.')).toMatchObject({ http: 200 });
  await until(() => box.hasRun('a', 'implementation', 2));
  expect(await press('cancel', 'Wrong way.')).toMatchObject({ http: 200 });
  expect(await view()).toMatchObject({ status: 'cancelled', offers: [{ action: 'retry' }] });
  await box.idle();

  expect(await press('retry', 'Afresh.')).toMatchObject({ http: 200 });
  await reaches('merged');
  await box.idle();
  expect(box.read('src/a.txt')).toBe('a3');
  const ownNotes = (await view()).notes.filter(({ via }) => via === 'board');
  expect(ownNotes.map(({ text }) => text)).toEqual(['Wait.', 'Go on.', 'Wrong way.', 'Afresh.']);
});

test("an answer and a request for changes need words, and the pipeline's worker hears them", async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: `if (round === 1) { answer({ status: 'blocked', summary: 'Which way?' }); process.exit(); } ${OWN_FILE}`,
  });
  await box.add('a');
  await box.go();
  const { press, reaches } = await boardOnTask(box);

  for (const [action, note, round] of [
    ['answer', 'Upwards.', 2],
    ['request-changes', 'Tidy it.', 3],
  ]) {
    expect(await press(action, ' ')).toMatchObject({ http: 400, error: { code: 'USAGE' } });
    expect(await press(action, note)).toMatchObject({ http: 200 });
    await reaches('review_passed');
    expect(box.heard('a', 'implementation', round)).toContain(note);
  }
  await box.idle();
});
