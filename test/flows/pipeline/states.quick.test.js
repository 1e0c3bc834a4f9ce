import { expect, test } from 'vitest';
import { allowedActions } from '../../../src/flows/pipeline/actions/rules.ts';
import { mayMove, STATES } from '../../../src/flows/pipeline/states.ts';
import { isLegalMove } from '../../support/pipeline.js';

const STATUSES = Object.keys(STATES);
const task = (status, progress = {}) => ({ status, progress: { pausedFrom: 'reviewing', blocker: null, ...progress } });

test.each(STATUSES)('a task goes from %s to the documented states, and to no other', (from) => {
  expect(STATUSES.filter((to) => mayMove(task(from), to))).toEqual(
    STATUSES.filter((to) => isLegalMove(from, to, 'reviewing')),
  );
});

test('every state can be reached from the backlog, and a merge from every state', () => {
  const reachableFrom = (start) => {
    const reached = new Set([start]);
    for (const from of reached) for (const to of STATUSES) if (mayMove(task(from), to)) reached.add(to);
    return reached;
  };

  expect(reachableFrom('backlog')).toEqual(new Set(STATUSES));
  expect(STATUSES.filter((status) => !reachableFrom(status).has('merged'))).toEqual([]);
});

test.each([
  ['ready', null, 'cancel'],
  ['blocked', 'dependencies', 'cancel'],
  ['blocked', 'question', 'answer resume retry cancel'],
  ['blocked', 'obstacle', 'resume retry cancel'],
  ['executing', null, 'pause stop cancel'],
  ['paused', null, 'resume cancel'],
  ['qa_failed', null, 'request-changes skip-qa cancel'],
  ['review_passed', null, 'approve request-changes cancel'],
  ['escalated', null, 'approve request-changes resolve cancel'],
  ['merge_conflict', null, 'request-changes resolve cancel'],
  ['merge_incomplete', null, 'request-changes resolve cancel'],
  ['failed', null, 'retry'],
  ['stopped', null, 'retry'],
  ['cancelled', null, 'retry'],
  ['merged', null, ''],
])('a task that is %s (blocker: %s) allows: %s', (status, blocker, actions) => {
  expect(allowedActions(task(status, { blocker })).join(' ')).toBe(actions);
});
