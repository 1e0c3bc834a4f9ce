import { expect, test } from 'vitest';
import { exitCodeOf } from '../../src/evidence/status.ts';
import { NOTHING_OBSERVED } from '../../src/job/observations.ts';
import { judge } from '../../src/verdict/verdict.ts';

const answer = (status, mismatch = null) => ({
  answer: { answer: { status, summary: 'x', limitations: [] }, mismatch, truncated: false },
});
const worker = (code) => ({ workerFailure: { code, message: 'x', hint: null, resetAt: null } });
const check = (code) => ({ checks: [{ command: 'x', failure: code && { code, reason: 'failed' } }] });
const interruption = (code) => ({ interruption: { code, message: 'x' } });
const violation = { violations: [{ path: 'a', rule: 'protected' }] };
const changed = { changes: [{ path: 'a' }], taskFiles: ['a'] };

test.each([
  ['CANCELLED', 'ERROR', true, 4, [interruption('CANCELLED'), worker('DEADLINE'), violation, changed]],
  ['CANCELLED', 'ERROR', false, 4, [interruption('CANCELLED')]],
  ['INTERRUPTED', 'ERROR', false, 4, [interruption('INTERRUPTED'), violation, changed]],
  ['DEADLINE', 'TIMEOUT', true, 124, [worker('DEADLINE'), violation, answer('done')]],
  ['IDLE', 'TIMEOUT', true, 124, [worker('IDLE')]],
  ['AUTH', 'ERROR', false, 4, [worker('AUTH'), violation, changed]],
  ['CHECK_SETUP', 'ERROR', false, 4, [check('CHECK_SETUP'), changed]],
  ['SCOPE_VIOLATION', 'FAILED', true, 1, [violation, worker('WORKER_CRASHED')]],
  ['WORKER_CRASHED', 'ERROR', true, 4, [worker('WORKER_CRASHED'), answer('blocked')]],
  ['NEEDS_INPUT', 'FAILED', false, 3, [answer('blocked', 'malformed')]],
  ['NEEDS_INPUT', 'FAILED', true, 3, [answer('blocked'), changed]],
  ['WORKER_FAILED', 'FAILED', true, 1, [answer('failed', 'malformed'), changed]],
  ['CHECK_FAILED', 'FAILED', true, 1, [check('CHECK_FAILED'), answer('done', 'malformed')]],
  ['NO_CHANGE', 'FAILED', true, 1, [check(null), answer('done', 'malformed')]],
  ['SCHEMA_MISMATCH', 'FAILED', true, 0, [check(null), answer('done', 'malformed'), changed]],
  ['SCHEMA_MISMATCH', 'FAILED', true, 1, [answer('done', 'malformed'), changed]],
  [null, 'SUCCESS', true, 0, [answer('done'), changed]],
])(
  '%s is %s, uses an attempt: %s, and exits %i, ahead of whatever else applies',
  (code, status, usesAttempt, exit, parts) => {
    const verdict = judge(Object.assign({}, NOTHING_OBSERVED, ...parts), 'implementation');

    expect(verdict).toMatchObject({ status, usesAttempt, error: code && { code } });
    expect(exitCodeOf({ deliverable: verdict.deliverable, workerError: verdict.error })).toBe(exit);
  },
);
