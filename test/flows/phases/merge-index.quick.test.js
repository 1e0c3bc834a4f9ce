import { expect, test } from 'vitest';
import { mergeIndex } from '../../../src/flows/phases/worktree/merge-index.ts';

const step = (number, status = 'pending', more = {}) => ({ step: number, name: `part-${number}`, status, ...more });
const base = { steps: [step(0), step(1), step(2)] };
const own = { created_at: 'then', steps: [step(0, 'completed'), step(1, 'error', { started_at: 'then' }), step(2)] };
const [done, failed] = own.steps;

test.each([
  ['nothing', base.steps, own.steps],
  ['a name', [step(0), step(1, 'pending', { name: 'new' }), step(2)], [done, { ...failed, name: 'new' }, step(2)]],
  ['a status', [step(0), step(1, 'skipped'), step(2)], [done, { ...failed, status: 'skipped' }, step(2)]],
  ['the order, with a new step', [step(0), step(3), step(2), step(1)], [done, step(3), step(2), failed]],
  ['a completed step', [step(0, 'skipped'), step(1), step(2)], own.steps],
  ['the list, which now lacks a completed step and a pending one', [step(1)], [done, failed]],
])('the progress of a phase is kept when the user has changed %s', (_, steps, expected) => {
  const merged = mergeIndex({ base, own, users: { project: 'Demo', steps } }, 'steps');
  expect(merged).toEqual({ project: 'Demo', created_at: 'then', steps: expected });
});

test('a plan that was never committed does not take back what the branch says of a step', () => {
  const skipped = { steps: [step(0, 'completed'), step(1, 'skipped'), step(2)] };
  expect(mergeIndex({ base: {}, own: skipped, users: base }, 'steps')).toEqual(skipped);
});

test('a step that was added or removed in the worktree stays so', () => {
  const edited = { steps: [step(0), step(9), step(2)] };
  const users = { steps: [...base.steps, step(3)] };
  expect(mergeIndex({ base, own: edited, users }, 'steps').steps).toEqual([step(0), step(9), step(2), step(3)]);
});
