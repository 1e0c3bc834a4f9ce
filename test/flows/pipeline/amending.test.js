import { expect, test } from 'vitest';
import { pipelineBox } from '../../support/pipeline.js';

const AFTER_A = { depends_on: ['a'] };

test('a corrected contract takes the place of a failed task, and the plan lands with no work done twice', async () => {
  const box = pipelineBox();
  const { planId } = await box.add('a', ['b', { ...AFTER_A, verify: ['test -f typo'] }], ['c', { depends_on: ['b'] }]);
  const failed = await box.go();
  expect(failed).toMatchObject({ exit: 1, states: { a: 'merged', b: 'failed', c: 'blocked' } });
  expect(failed.attention[0].next).toContain('correct its contract');

  expect(await box.add(['b', AFTER_A])).toMatchObject({ planId, deliveryStatus: 'in_progress' });

  expect(await box.go()).toMatchObject({ exit: 0, states: { a: 'merged', b: 'merged', c: 'merged' } });
  expect(box.hasRun('a', 'implementation', 2)).toBe(false);
  expect((await box.show('b')).notes[0]).toMatchObject({ action: 'retry', text: 'Its contract was corrected.' });
  expect(Object.keys(await box.journeys())).toEqual(['a', 'b', 'c']);
});

test('a task that is under way keeps its contract until it is cancelled', async () => {
  const box = pipelineBox();
  const { planId } = await box.add('a');
  const corrected = box.task('a', { body: '# Better\nDo it better.\n' });

  const { error } = await box.pipeline('add', corrected);
  expect(error.code).toBe('TASK_DUPLICATE');
  await box.pipeline(.../agentctl pipeline (.*)/.exec(error.hint)[1].split(' '));

  expect(await box.pipeline('add', corrected)).toMatchObject({ planId, tasks: [{ title: 'Better', status: 'ready' }] });
});

test('a correction cannot make a task wait for its own dependant', async () => {
  const box = pipelineBox();
  await box.add('a', ['b', AFTER_A]);
  await box.pipeline('cancel', 'a');

  const refused = await box.pipeline('add', box.task('a', { depends_on: ['b'] }));

  expect(refused).toMatchObject({ exit: 2, error: { message: expect.stringContaining('scheduled after it') } });
  expect(await box.show('a')).toMatchObject({ status: 'cancelled', dependsOn: [] });
});

test('it can make it wait for a later task that is merged', async () => {
  const box = pipelineBox();
  await box.add('a', 'b');
  await box.pipeline('cancel', 'a');
  await box.go();

  await box.add(['a', { depends_on: ['b'] }]);

  expect(await box.go()).toMatchObject({ exit: 0, states: { a: 'merged', b: 'merged' } });
});

test('a correction joins no plan for another base, and none that a later one has replaced', async () => {
  const box = pipelineBox();
  const { planId: first } = await box.add('a');
  await box.pipeline('cancel', 'a');
  const corrected = ['a', { body: '# Better\nDo it better.\n' }];

  box.git('switch', '--create', 'feature');
  const { plans } = await box.add(corrected);
  expect(plans).toMatchObject([{ branches: [{ base: 'feature' }] }]);

  await box.pipeline('cancel', 'a');
  box.git('switch', 'main');
  const { planId: later } = await box.pipeline('add', '--new-plan', box.task(...corrected));
  expect(later).not.toBe(first);
  expect(await box.add(corrected, 'b')).toMatchObject({ planId: later });
});
