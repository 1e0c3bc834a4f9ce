import { expect, test } from 'vitest';
import { classifyError } from '../../src/workers/failures.ts';

test.each([
  ['Disk quota exceeded (os error 122)', { code: 'WORKER_CRASHED' }],
  ['status 403: you have exceeded your monthly quota', { code: 'RATE_LIMIT' }],
  ['status 403: forbidden', { code: 'AUTH' }],
  ['Usage limit. We will retry automatically. Your limit resets in 2 hours', { resetAt: expect.any(String) }],
])('%j is read for what it means', (message, failure) => {
  expect(classifyError({ name: 'codex', kind: 'codex' }, { message })).toMatchObject(failure);
});
