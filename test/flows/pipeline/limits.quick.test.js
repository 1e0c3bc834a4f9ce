import { expect, test } from 'vitest';
import { moveFor } from '../../../src/flows/pipeline/actions/moves.ts';
import { requireAuthority } from '../../../src/flows/pipeline/actions/rules.ts';
import { isAtRevisionLimit } from '../../../src/flows/pipeline/states.ts';
import { NO_PROGRESS } from '../../../src/ledger/pipeline/tasks.ts';

const task = (status, progress) => ({ id: '1', title: 'a', status, progress: { ...NO_PROGRESS, ...progress } });
const SPENT = task('review_passed', { revisions: 5, freshnessConflicts: 3, voids: 2 });
const deciding = (subject, action, via) => () =>
  requireAuthority(subject, { action }, { via }, { pipeline: { approval: 'delegated' } });

function progressAfterRequest(isByPerson) {
  const { changes } = moveFor(SPENT, 'request-changes', { text: 'Again.', reason: 'Again.', isByPerson });
  return { ...SPENT.progress, ...changes };
}

test("a person's request for changes starts every count again, and the reviewer gets five more revisions", () => {
  const progress = progressAfterRequest(true);
  expect(progress).toMatchObject({ freshnessConflicts: 0, voids: 0 });
  expect([5, 10, 11].map((revisions) => isAtRevisionLimit({ progress: { ...progress, revisions } }))).toEqual([
    false,
    false,
    true,
  ]);
});

test("an agent's requests count, and its sixth is refused, so that the work does not fail", () => {
  expect(progressAfterRequest(false)).toMatchObject({ revisionsFrom: 0, freshnessConflicts: 3 });
  expect(deciding(task('review_passed', { revisions: 4 }), 'request-changes', 'mcp')).not.toThrow();
  expect(deciding(SPENT, 'request-changes', 'mcp')).toThrow('needs a person');
  expect(deciding(SPENT, 'request-changes', 'cli')).not.toThrow();
});

test('a person on the board, which has no --force, can retry a fourth time', () => {
  const retried = task('failed', { retries: 3 });
  expect(deciding(retried, 'retry', 'board')).not.toThrow();
  expect(deciding(retried, 'retry', 'mcp')).toThrow('needs a person');
});
